"""One call through litellm, with no retry. Importing this takes seconds, so it is imported at the first call."""

import json
import logging
import math
import os
import re
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime
from functools import cache
from typing import Any

# Otherwise importing litellm fetches a price list and loads any .env file that it finds.
os.environ.setdefault("LITELLM_OFFLINE_MODE", "true")
os.environ.setdefault("LITELLM_LOCAL_MODEL_COST_MAP", "True")
os.environ.setdefault("LITELLM_MODE", "PRODUCTION")

import litellm
from litellm.exceptions import ContentPolicyViolationError, ContextWindowExceededError, UnsupportedParamsError

from judge.llm.call import Completion, Failure, Message, Rejected, ToolCall, Trouble, count_tokens
from judge.llm.redact import redact

litellm.suppress_debug_info = True  # it would print to standard output, among the grades
logging.getLogger("LiteLLM").setLevel(logging.CRITICAL)  # it would log providers' errors unredacted

# Parameters that a call can do without, and how providers name them when they object.
DISPENSABLE = {
    "temperature": re.compile(r"temperature", re.IGNORECASE),
    "logprobs": re.compile(r"log[ _]?prob", re.IGNORECASE),
    "response_format": re.compile(r"response.?(format|mime)|schema|structured.output|json.mode|grammar", re.IGNORECASE),
    "max_tokens": re.compile(r"max_?(completion_?|output_?)?tokens", re.IGNORECASE),
}
_TOO_LONG = re.compile(r"context.(length|size|window)|(prompt|input) is too long|reduce the length", re.IGNORECASE)


async def send(name: str, messages: list[Message], parameters: dict[str, Any], *, seconds: float) -> Completion:
    """Raises a Failure that says whether trying again can help."""
    try:
        response = await litellm.acompletion(
            model=name,
            messages=_with_cache_mark(name, messages),
            timeout=seconds,
            max_retries=0,
            num_retries=0,
            **_against_truncation(name, messages) | parameters,
        )
        return _completion(response)
    except Exception as error:  # litellm raises the providers' own classes as well as its own
        raise _failure(error, messages, parameters) from None


def listed_price(name: str, input_tokens: int, output_tokens: int) -> float | None:
    try:
        prices = litellm.get_model_info(name)
    except Exception:  # the class depends on the provider
        return None
    usd = input_tokens * (prices["input_cost_per_token"] or 0) + output_tokens * (prices["output_cost_per_token"] or 0)
    return usd or None  # litellm lists 0 for many models whose price it does not know


@cache
def _needs_cache_mark(name: str) -> bool:
    """Claude caches a prompt's start only where it is marked. Other providers do so unasked."""
    return "claude" in name and not name.startswith("openai/") and litellm.utils.supports_prompt_caching(name)


def _with_cache_mark(name: str, messages: list[Message]) -> list[Message]:
    first, *rest = messages
    if first["role"] == "system" and isinstance(first["content"], str) and _needs_cache_mark(name):
        first = {
            **first,
            "content": [{"type": "text", "text": first["content"], "cache_control": {"type": "ephemeral"}}],
        }
    return [dict(message) for message in (first, *rest)]  # litellm may edit them


def _against_truncation(name: str, messages: list[Message]) -> dict[str, Any]:
    """Two providers shorten a long prompt without a word, unless told otherwise."""
    if name.startswith("openrouter/"):
        return {"transforms": []}
    if name.startswith(("ollama/", "ollama_chat/")):
        needed = 2 * count_tokens(json.dumps(messages, ensure_ascii=False)) + 4096
        return {"num_ctx": 2 ** math.ceil(math.log2(needed))}  # few sizes, since each change reloads the model
    return {}


def _completion(response: Any) -> Completion:
    choice, usage = response.choices[0], getattr(response, "usage", None)
    message, logprobs = choice.message, getattr(choice, "logprobs", None)
    counted = bool(usage and usage.prompt_tokens)  # litellm fills in zeros where the provider gave no counts
    return Completion(
        text=(message.content or "").encode(errors="replace").decode(),
        finish_reason=choice.finish_reason,
        refused=choice.finish_reason == "content_filter" or bool(getattr(message, "refusal", None)),
        tool_calls=[
            ToolCall(call.id, call.function.name, call.function.arguments) for call in message.tool_calls or ()
        ],
        tokens=getattr(logprobs, "content", None) or (),
        input_tokens=usage.prompt_tokens if usage and counted else None,
        output_tokens=usage.completion_tokens if usage and counted else None,
        cached_tokens=getattr(getattr(usage, "prompt_tokens_details", None), "cached_tokens", None),
        cost_usd=response._hidden_params.get("response_cost") or None,
    )


def _failure(error: Exception, messages: list[Message], parameters: dict[str, Any]) -> Failure:
    prompt = "\n".join(str(message.get("content")) for message in messages)
    escaped = prompt + json.dumps(prompt) + repr(prompt)
    told = re.sub(r"^(litellm\.\w+: )+|Traceback \(most recent[\s\S]*", "", str(getattr(error, "message", error)))
    said = redact(told, escaped, parameters.get("api_key"))
    status = getattr(error, "status_code", 500)

    if isinstance(error, ContextWindowExceededError) or status == 413 or (status == 400 and _TOO_LONG.search(said)):
        return Failure("too_long", f"The item does not fit this model; shorten it or use a larger one. {said}")
    if isinstance(error, ContentPolicyViolationError):
        return Failure("refused", said)
    unsent = isinstance(error, UnsupportedParamsError)
    named = {name for name, pattern in DISPENSABLE.items() if name in parameters and pattern.search(said)}
    if named and (unsent or status in (400, 403, 422, 501)):
        return Rejected(named, said, sent=not unsent)
    if status in (401, 403) or re.search(r"api_key client option must be set|Missing credentials", said):
        return Failure("provider_auth", f"Check the provider's key. {said}")
    if status == 429:
        return Trouble("rate_limited", said, retry_after=_retry_after(error))
    if status == 408:
        return Trouble("timeout", said)
    if status in range(400, 500) and status != 409:
        return Failure("provider_rejected", said)
    return Trouble("provider_error", said, retry_after=_retry_after(error))


def _retry_after(error: Exception) -> float | None:
    """The header holds either seconds or a date."""
    headers = getattr(error, "litellm_response_headers", None) or getattr(
        getattr(error, "response", None), "headers", {}
    )
    value = headers.get("retry-after", "")
    if re.fullmatch(r"\d{1,9}(\.\d+)?", value):
        return float(value)
    with suppress(ValueError):
        return max(0.0, parsedate_to_datetime(value).timestamp() - time.time())
    return None
