"""Which model a name stands for, whatever its host, snapshot or fine-tune.

Where a name is unclear the rules lean towards "the same model": that costs a second-choice judge, whereas the opposite
mistake lets a model grade itself.
"""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from judge.core.grade import CrossModel

# A family is a maker's line of models. The earliest match in a name wins, so deepseek-r1-distill-llama is DeepSeek's.
_FAMILIES = {
    "openai": r"(?:chat)?gpt(?!-?(?:j\b|neo|4all))|o[1345](?![a-z\d])|codex|(?:text-)?davinci|babbage",
    "anthropic": r"claude|sonnet|opus(?!-mt)|haiku",
    "google": r"gemini|(?:code|med)?gemma|palm|(?:chat|text)-bison|flan|t5",
    "meta": r"(?:code)?llama",
    "mistral": r"mistral|mixtral|ministral|magistral|codestral|devstral|pixtral",
    "qwen": r"qwen|qwq",
    "deepseek": r"deepseek",
    "xai": r"grok",
    "cohere": r"command|aya",
    "amazon": r"nova-(?:\d|micro|lite|pro|premier)|titan",
    "microsoft": r"phi",
    "moonshot": r"kimi|moonshot-v",
    "zhipu": r"(?:chat)?glm",
    "minimax": r"minimax-(?=m\d|text)",
    "ai21": r"jamba",
    "ibm": r"granite",
    "tii": r"falcon",
    "allenai": r"olmo",
    "huggingface": r"smollm",
    "01ai": r"yi",
}
_FAMILY = re.compile("|".join(rf"(?<![a-z])({pattern})(?:(?<=-)|(?![a-z]))" for pattern in _FAMILIES.values()))

# Applied in order, to a lower-case name without its host.
_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"\.gguf$|@.*|\[.*\]$", ""),  # files, Vertex snapshots, context-size marks
        (r"[.:-](?:i?q\d(?:-[a-z\d]+)*|b?fp?(?:8|16|32))$", ""),  # quantisation
        (r"^(claude-v\d):(\d)$", r"\1.\2"),
        (r"^(claude|deepseek)-v(?=\d)", r"\1-v."),  # here v3 is the model, not a revision
        (r"-v\d+(?:[.:]\d+)*(?::\d+k)?$|-1:0$|:\d+$", ""),  # Bedrock's -v1:0, Mistral's -v0.3
        (r"[.:]", "-"),
        (
            r"-(?:20\d\d-?\d\d-?\d\d|\d\d-20\d\d|[01]\d-[0-3]\d|\d{4,6}|00\d)(?=-|$)",
            "",
        ),  # dated snapshots, and Groq's context sizes
        (r"(?<=\d)p(?=\d)", "-"),  # Fireworks writes 3.1 as v3p1
        (r"^(llama|claude)-v-?", r"\1-"),
        (r"^deepseek-(?:chat-)?v-?", "deepseek-v"),
        (r"^deepseek-chat$", "deepseek-v3"),
        (r"^deepseek-reasoner$", "deepseek-r1"),
        (r"^deepseek-r1-(?=8b|70b)", "deepseek-r1-distill-llama-"),  # Ollama leaves the distillation unsaid
        (r"^deepseek-r1-(?=1-5b|7b|14b|32b)", "deepseek-r1-distill-qwen-"),
        (r"^chatgpt-(?=\d)", "gpt-"),
        (r"^gpt-?3-?5(-turbo)?", "gpt-3-5-turbo"),
        (r"^gpt-?4-(?:vision-)?preview$", "gpt-4-turbo"),
        (r"^(?=sonnet|opus|haiku)", "claude-"),
        (r"^([a-z]{2,})(?=\d)", r"\1-"),  # llama3 and llama-3
        (r"^claude-(\d(?:-\d)?)-(sonnet|opus|haiku)", r"claude-\2-\1"),
        (r"(?<=-\d)-0(?=-|$)", ""),  # 4.0 and 4
    ]
]
# Words that say how a model is packaged or served.
_SERVING = re.compile(
    r"latest|preview|exp|experimental|beta|free|nitro|floor|online|thinking|instruct|it|chat|hf|gguf|awq|gptq|mlx|maas"
    r"|versatile|int\d|\dbit|fp\d+|\d+k|\d+e|a\d+b|high|low"
)
# Words that make another model of a name, as in gpt-4o-mini. Any other is taken for a size or a private tag.
_VARIANT = re.compile(
    r"mini|nano|micro|tiny|small|medium|large|xl|xxl|base|lite|instant|flash|pro|plus|max|ultra|turbo|fast|air|sonnet|opus"
    r"|haiku|nemo|codex|coder|code|math|vl|vision|audio|realtime|search|distill|guard|oss|scout|maverick|next|[ar]|r\d+b"
)


class Identity(NamedTuple):
    model: str
    family: str | None
    """None where the name is not recognised."""


def identify(name: str, aliases: Mapping[str, str] | None = None) -> Identity:
    """`aliases` maps private names, with or without their host, to the public names they stand for."""
    if aliases:
        public = {private.casefold(): target for private, target in aliases.items()}
        bare = {private.rpartition("/")[2]: target for private, target in public.items()}
        for _ in aliases:  # an alias may name another; the bound ends a cycle
            folded = name.strip().casefold()
            if (target := public.get(folded) or bare.get(folded.rpartition("/")[2])) in (None, name):
                break
            name = str(target)
    return _identify(name)


def same_model(first: Identity, second: Identity) -> bool:
    """A name may be any size of its model (llama3.1), and a tag makes no new model (gpt-4o-prod)."""
    if first.model == second.model:
        return True
    shorter, longer = sorted((first.model, second.model), key=len)
    if not first.family or not longer.startswith(f"{shorter}-"):
        return False
    added = longer.removeprefix(f"{shorter}-").split("-")
    later_version = added[0].isdigit() and shorter[-1].isdigit()
    return not later_version and not any(map(_VARIANT.fullmatch, added))


def relation(judge: Identity, producers: list[Identity | None]) -> CrossModel:
    """How far a judge stands from the models whose outputs it grades. None is a producer that nobody named."""
    families = [producer and producer.family for producer in producers]
    if judge.family and judge.family in families:
        return "same_family"
    return "other_family" if judge.family and families and all(families) else "unknown"


@lru_cache(maxsize=4096)
def _identify(name: str) -> Identity:
    name = re.sub(r"[\s_]+", "-", name.strip().casefold())
    name = re.sub(r"(?:^|(?<=/))ft:([^:]+).*", r"\1", name)  # OpenAI and Mistral: ft:BASE:org:suffix:id
    name = re.sub(r"\.ft-.*", "", name)  # Azure: BASE.ft-id
    name = re.sub(r"\bdeepseek\.(?!deepseek)", "deepseek-", name)  # Bedrock: us.deepseek.r1-v1:0
    segments = name.strip("/").split("/")
    # The model is the last part of a path, unless that is a variant or a prompt, as in gpt-4o/logprobs.
    for segment in reversed(segments[1:] if _is_host(segments[0]) and len(segments) > 1 else segments):
        if _is_host(segment) and segment is not segments[-1]:
            continue
        segment = re.sub(r"^(?:[a-z-]+\.)+(?=[a-z])(?!gguf$)", "", segment)  # Bedrock's region and vendor
        if found := _FAMILY.search(segment):
            return Identity(_canonical(segment[found.start() :]), list(_FAMILIES)[(found.lastindex or 1) - 1])
    return Identity(segments[-1].removesuffix(":latest"), None)


def _is_host(segment: str) -> bool:
    """Providers and organisations named after their models say nothing of what a private name behind them is."""
    return bool(
        re.fullmatch(r"gemini|palm|mistral|codestral|qwen|deepseek(-ai)?|chatgpt-?|(meta-)?llama(-cpp)?", segment)
    )


def _canonical(name: str) -> str:
    for pattern, replacement in _REWRITES:
        name = pattern.sub(replacement, name)
    head, *words = name.split("-")
    name = "-".join([head, *(word for word in words if word and not _SERVING.fullmatch(word))])
    return name if head == "gpt" else re.sub(r"(?<=\db)-(turbo|instant)$", "", name)  # hosts' fast copies
