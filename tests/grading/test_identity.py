# ruff: noqa: E501
import pytest

from judge.core.identity import identify, same_model

# Family, model, and names that providers and hosts give it.
TABLE = """
openai gpt-4o: gpt-4o openai/gpt-4o GPT-4o gpt-4o-2024-08-06 azure/gpt-4o azure/eu/gpt-4o-2024-11-20 chatgpt-4o-latest
openai gpt-4o: openrouter/openai/gpt-4o openai:chat:gpt-4o ft:gpt-4o-2024-08-06:acme:support:9abc github/gpt-4o
openai gpt-4o-mini: gpt-4o-mini-2024-07-18 openai/ft:gpt-4o-mini-2024-07-18:acme::A1b2 azure/gpt-4o-mini-2024-07-18.ft-b044a9d3
openai gpt-4: gpt-4 gpt-4-0613 azure/gpt-4-32k gpt4
openai gpt-4-turbo: gpt-4-turbo-2024-04-09 gpt-4-1106-preview gpt-4-0125-preview gpt-4-turbo-preview
openai gpt-4-1: gpt-4.1 azure/gpt-4.1-2025-04-14
openai gpt-4-1-nano: gpt-4.1-nano
openai gpt-3-5-turbo: gpt-3.5-turbo-0125 azure/gpt-35-turbo gpt-3.5-turbo-16k ft:gpt-3.5-turbo:acme:x:1
openai gpt-5: gpt-5 gpt-5-2025-08-07 gpt-5-chat-latest
openai gpt-5-mini: openrouter/openai/gpt-5-mini
openai o1: o1 o1-2024-12-17
openai o3-mini: azure/o3-mini o3-mini-2025-01-31 openrouter/openai/o3-mini-high
openai o4-mini: o4-mini
openai gpt-oss-120b: groq/openai/gpt-oss-120b ollama/gpt-oss:120b bedrock/openai.gpt-oss-120b-1:0
anthropic claude-sonnet-3-5: claude-3-5-sonnet-20241022 anthropic/claude-3-5-sonnet-latest openrouter/anthropic/claude-3.5-sonnet:beta
anthropic claude-sonnet-3-5: bedrock/us.anthropic.claude-3-5-sonnet-20241022-v2:0 vertex_ai/claude-3-5-sonnet-v2@20241022
anthropic claude-sonnet-3-7: databricks/databricks-claude-3-7-sonnet openrouter/anthropic/claude-3.7-sonnet:thinking
anthropic claude-sonnet-4: claude-sonnet-4-20250514 claude-sonnet-4-0 claude-4-sonnet-20250514 vertex_ai/claude-sonnet-4@20250514
anthropic claude-sonnet-4-5: claude-sonnet-4-5 bedrock/converse/global.anthropic.claude-sonnet-4-5-20250929-v1:0
anthropic claude-opus-4-1: claude-opus-4-1-20250805 openrouter/anthropic/claude-opus-4.1
anthropic claude-haiku-3: bedrock/anthropic.claude-3-haiku-20240307-v1:0 anthropic.claude-3-haiku-20240307-v1:0:200k
anthropic claude-haiku-4-5: bedrock/arn:aws:bedrock:us-east-1:123456789012:inference-profile/us.anthropic.claude-haiku-4-5-20251001-v1:0
anthropic claude-2-1: claude-2.1 bedrock/anthropic.claude-v2:1
google gemini-2-5-pro: gemini/gemini-2.5-pro vertex_ai/gemini-2.5-pro-preview-05-06 openrouter/google/gemini-2.5-pro
google gemini-2-flash: gemini-2.0-flash-001 models/gemini-2.0-flash openrouter/google/gemini-2.0-flash-exp:free
google gemini-2-5-flash-lite: gemini/gemini-2.5-flash-lite-preview-09-2025
google gemma-2-9b: groq/gemma2-9b-it ollama/gemma2:9b huggingface/google/gemma-2-9b-it
google flan-t5-large: embedded/flan-t5-large google/flan-t5-large
meta llama-3-1-70b: bedrock/meta.llama3-1-70b-instruct-v1:0 together_ai/meta-llama/Meta-Llama-3.1-70B-Instruct-Turbo
meta llama-3-1-70b: fireworks_ai/accounts/fireworks/models/llama-v3p1-70b-instruct ollama/llama3.1:70b-instruct-q4_K_M
meta llama-3-3-70b: groq/llama-3.3-70b-versatile azure_ai/Llama-3.3-70B-Instruct vertex_ai/meta/llama-3.3-70b-instruct-maas
meta llama-3-8b: groq/llama3-8b-8192 ollama_chat/llama3:8b Meta-Llama-3-8B-Instruct.Q4_K_M.gguf
meta llama-4-scout-17b: bedrock/us.meta.llama4-scout-17b-instruct-v1:0 groq/meta-llama/llama-4-scout-17b-16e-instruct
mistral mistral-large: mistral/mistral-large-latest bedrock/mistral.mistral-large-2407-v1:0 vertex_ai/mistral-large@2407
mistral mistral-7b: mistral/open-mistral-7b mistralai/Mistral-7B-Instruct-v0.3 ollama/mistral:7b ft:open-mistral-7b:587a6b29:20240514:7e77
mistral mixtral-8x7b: bedrock/mistral.mixtral-8x7b-instruct-v0:1 groq/mixtral-8x7b-32768
mistral codestral: codestral/codestral-2405
qwen qwen-2-5-72b: hosted_vllm/Qwen/Qwen2.5-72B-Instruct-AWQ ollama/qwen2.5:72b openrouter/qwen/qwen-2.5-72b-instruct
qwen qwen-3-235b: together_ai/Qwen/Qwen3-235B-A22B-Instruct-2507 ollama/qwen3:235b
deepseek deepseek-r1: deepseek/deepseek-reasoner bedrock/us.deepseek.r1-v1:0 together_ai/deepseek-ai/DeepSeek-R1-0528
deepseek deepseek-v3: deepseek/deepseek-chat deepseek-ai/DeepSeek-V3 openrouter/deepseek/deepseek-chat-v3-0324
deepseek deepseek-r1-distill-llama-70b: groq/deepseek-r1-distill-llama-70b ollama/deepseek-r1:70b
xai grok-4: xai/grok-4-0709 openrouter/x-ai/grok-4
cohere command-r-plus: cohere_chat/command-r-plus-08-2024 bedrock/cohere.command-r-plus-v1:0
amazon nova-pro: bedrock/us.amazon.nova-pro-v1:0 openrouter/amazon/nova-pro-v1
microsoft phi-4: azure_ai/Phi-4 ollama/phi4:latest
moonshot kimi-k2: moonshot/kimi-k2-0711-preview groq/moonshotai/kimi-k2-instruct
zhipu glm-4-5: openrouter/z-ai/glm-4.5
huggingface smollm-2-135m: HuggingFaceTB/SmolLM2-135M-Instruct
"""
ROWS = [line.split() for line in TABLE.strip().splitlines()]
NAMES = [(name, model.rstrip(":"), family) for family, model, *names in ROWS for name in names]


def test_real_names_resolve_to_their_model_and_family():
    assert len(NAMES) >= 60
    assert [(name, *identify(name)) for name, _, _ in NAMES] == NAMES


def test_no_two_models_in_the_table_are_taken_for_one():
    identities = {identify(name) for name, _, _ in NAMES}
    assert [(one, other) for one in identities for other in identities if one != other and same_model(one, other)] == []


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("ollama/llama3.1", "groq/llama-3.1-8b-instant"),
        ("azure/prod-gpt4o-eastus", "gpt-4o"),
        ("openai/bot", "Bot"),
        ("gpt-judge", "azure/gpt-judge-2025-01-01"),
        ("azure/gpt-4o-prod", "azure/gpt-4o-judge-eastus2"),
        ("azure/gpt-41-mini", "gpt-4.1-mini"),
        ("azure/gpt4omini", "gpt-4o-mini (2024-07-18)"),
        ("gemini-flash-latest", "gemini-2.5-flash"),
        ("openrouter/google/gemini-pro-1.5", "gemini-1.5-pro-002"),
        ("ollama/mistral-small3.2:24b", "mistralai/Mistral-Small-3.2-24B-Instruct-2506"),
        ("openai/acme-chat-2026-03-01", "openai:acme-chat"),
        ("bedrock/us.writer.palmyra-x5-v1:0", "writer/palmyra-x5"),
        ("ollama/nemotron-4:340b", "nvidia/nemotron-4-340b-instruct"),
    ],
)
def test_a_name_that_may_be_the_same_model_counts_as_the_same(one, other):
    assert same_model(identify(one), identify(other))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("gpt-5.6-sol", "gpt-5.6-luna"),
        ("gpt-judge", "gpt-4o"),
        ("bot-v1", "bot-v2"),
        ("gemini-flash", "gemini-2.5-pro"),
    ],
)
def test_names_that_differ_in_an_unlisted_word_are_two_models(one, other):
    assert not same_model(identify(one), identify(other))


@pytest.mark.parametrize(
    "name",
    [
        *("azure/support-bot", "openai/local", "gemini/private", "human", "philosopher", "", "/"),
        *("titan-support", "acme-command-center", "azure/phi-redactor", "falcon-bot", "claude-proxy/house-model"),
    ],
)
def test_a_private_name_has_no_family(name):
    assert identify(name).family is None


def test_an_operator_maps_private_names():
    aliases = {"azure/Support-Bot": "staging", "staging": "gpt-4o-2024-08-06", "ping": "pong", "pong": "ping"}
    assert identify("azure/support-bot", aliases) == identify("support-bot", aliases) == ("gpt-4o", "openai")
    assert identify("ping", aliases).family is None


def test_an_alias_for_one_host_does_not_rename_another_hosts_model():
    aliases = {"azure/gpt-4": "gpt-4o"}
    assert [identify(name, aliases).model for name in ("azure/gpt-4", "openai/gpt-4")] == ["gpt-4o", "gpt-4"]
