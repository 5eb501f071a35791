"""Which model a name stands for, whatever its host, snapshot or fine-tune.

Where a name is unclear the rules lean towards "the same model": that costs a second-choice judge, whereas the opposite
mistake lets a model grade itself.
"""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from judge.core.grade import CrossModel

# Some names are everyday words. They count only as their makers write them, or titan-support would be Amazon's.
_NUMBERED = r"-?\d|:|$"
# A family is a maker's line of models. The earliest match in a name wins, so deepseek-r1-distill-llama is DeepSeek's.
_FAMILIES = {
    "openai": r"(?:chat)?gpt(?!-?(?:j\b|neo|4all))|o[1345](?![a-z\d])|codex|(?:text-)?davinci|babbage",
    "anthropic": r"claude|sonnet|opus(?!-mt)|haiku",
    "google": rf"gemini|(?:code|med)?gemma|palm(?={_NUMBERED})|(?:chat|text)-bison|flan|^t5",
    "meta": r"(?:code)?llama(?!-index)",
    "mistral": r"mistral|mixtral|ministral|magistral|codestral|devstral|pixtral",
    "qwen": r"qwen|qwq",
    "deepseek": r"deepseek",
    "xai": r"grok",
    "cohere": rf"command(?=-(?:[ar]|r7b|plus|latest|light|nightly|text)\b|$)"
    rf"|aya(?={_NUMBERED}|-expanse|-vision|-earth|-fire|-global|-water)",
    "amazon": r"nova-(?:\d|micro|lite|pro|premier)|titan(?=-text|-tg1)",
    "microsoft": rf"phi(?={_NUMBERED})",
    "moonshot": r"kimi|moonshot-v",
    "zhipu": r"(?:chat)?glm",
    "minimax": r"minimax-(?=m\d|text)",
    "ai21": r"jamba",
    "ibm": rf"granite(?={_NUMBERED}|-code|-guardian|-vision)",
    "tii": rf"falcon(?={_NUMBERED}|-h1|-mamba)",
    "allenai": r"olmo",
    "huggingface": r"smollm",
    "01ai": rf"yi(?={_NUMBERED}|-large|-coder|-lightning)",
}
_FAMILY = re.compile("|".join(rf"(?<![a-z])({pattern})(?:(?<=-)|(?![a-z]))" for pattern in _FAMILIES.values()))

_FILE_OR_SNAPSHOT = r"\.gguf$|@.*|\[.*\]$|-?\(.*\)$"
_QUANTISATION = r"[.:-](?:i?q\d(?:-[a-z\d]+)*|b?fp?(?:8|16|32))$"
_DATE = r"20\d\d-?\d\d-?\d\d"
# A name of no known family loses only what cannot tell two models apart: bot-v1 and bot-v2 may well be two.
_NO_PART_OF_ANY_NAME = [
    r"^(?:openai|azure|anthropic|ollama|openrouter|bedrock):(?:chat:)?",  # promptfoo's hosts
    r"^(?:[a-z-]+\.)+(?=.*-v\d+:\d+$)|-v\d+:\d+$",  # Bedrock's
    _FILE_OR_SNAPSHOT,
    _QUANTISATION,
    rf"[:-](?:{_DATE}|latest|instruct|free|nitro|online)\b",
]

# Applied in order, to a lower-case name without its host.
_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (_FILE_OR_SNAPSHOT, ""),
        (_QUANTISATION, ""),
        (r"^(claude-v\d):(\d)$", r"\1.\2"),
        (r"^(claude|deepseek)-v(?=\d)", r"\1-v."),  # here v3 is the model, not a revision
        (r"-v\d+(?:[.:]\d+)*(?::\d+k)?$|-1:0$|:\d+$", ""),  # Bedrock's -v1:0, Mistral's -v0.3
        (r"[.:]", "-"),
        (rf"-(?:{_DATE}|\d\d-20\d\d|[01]\d-[0-3]\d|\d{{4,6}}|00\d)(?=-|$)", ""),  # snapshots, Groq's context sizes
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
        (r"(?<![a-z\d])([a-z]{2,})(?=\d)(?<!fp)(?<!int)", r"\1-"),  # llama3 and llama-3
        (r"^(gpt|claude)-([345])(\d)(?![\db])", r"\1-\2-\3"),  # deployments named without the dot
        (r"^gpt-4-?o(?=mini|-|$)-?", "gpt-4o-"),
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
    r"|omni|image|tts|embed|safeguard|guardian"
)
# Words that teams give their deployments: gpt-4o-prod and gpt-4o-judge are one model.
_DEPLOYMENT = re.compile(
    r"prod(?:uction)?|dev|test|stag(?:e|ing)|judge|grader|evals?|app|bot|deployment|main|backup|global|batch|ptu"
    r"|us|eu|uk|apac|(?:east|west|north|south|central|sweden|france|japan|australia|canada|uk)[a-z]*"
)
_SIZE = re.compile(r"(?:\d+x|e)?\d+[bm]")
_VERSION = re.compile(r"-([a-z]?\d+(?:-\d+)?[a-z]?)(?=-|$)")


class Identity(NamedTuple):
    model: str
    family: str | None
    """None where the name is not recognised."""


def identify(name: str, aliases: Mapping[str, str] | None = None) -> Identity:
    """`aliases` maps private names, with or without their host, to the public names they stand for."""
    if aliases:
        public = {private.casefold(): target for private, target in aliases.items()}
        for _ in aliases:  # an alias may name another; the bound ends a cycle
            name = _aliased(name.strip().casefold(), public) or name
    return _identify(name)


def same_model(first: Identity, second: Identity) -> bool:
    """A name may be any size (llama3.1) or version (gemini-flash), and a tag makes no new model (gpt-4o-prod)."""
    if first.model == second.model:
        return True
    if not first.family or not second.family:
        return False
    one, other = _parts(first.model), _parts(second.model)
    return (
        one.line == other.line
        and (one.version == other.version or not one.version or not other.version)
        and (one.size == other.size or not one.size or not other.size)
        and (_may_be(one, other) or _may_be(other, one))
    )


def relation(judge: Identity, producers: list[Identity | None]) -> CrossModel:
    """How far a judge stands from the models whose outputs it grades. None is a producer that nobody named."""
    families = [producer and producer.family for producer in producers]
    if judge.family and judge.family in families:
        return "same_family"
    return "other_family" if judge.family and families and all(families) else "unknown"


class _Parts(NamedTuple):
    line: tuple[str, ...]
    """The first word and the variants, such as gpt and mini."""
    version: str | None
    size: str | None
    tags: frozenset[str]
    """Words that may be private, or name a variant that is not listed here."""


def _parts(model: str) -> _Parts:
    head, *words = model.split("-")
    sizes = [word for word in words if _SIZE.fullmatch(word)]
    variants = {word for word in words if _VARIANT.fullmatch(word)}
    rest = [word for word in words if word not in sizes and word not in variants]
    version = _VERSION.search("-".join(["", *rest]))
    specific = version or variants or sizes  # gpt-judge has only its tag to go by
    tags = frozenset(word for word in rest if word.isalpha() and not (specific and _DEPLOYMENT.fullmatch(word)))
    return _Parts((head, *sorted(variants)), version[1] if version else None, next(iter(sizes), None), tags)


def _may_be(vague: _Parts, exact: _Parts) -> bool:
    """Whether one name says nothing that the other does not. Two different tags may be two models."""
    return vague.tags <= exact.tags and (not vague.version or bool(exact.version))


def _aliased(name: str, public: Mapping[str, str]) -> str | None:
    """A deployment called azure/gpt-4 may serve anything, which says nothing of openai/gpt-4."""
    if name in public:
        return public[name]
    host, _, bare = name.rpartition("/")
    for private, target in public.items():
        if private.rpartition("/")[2] == bare and not (host and "/" in private and _identify(name).family):
            return target
    return None


@lru_cache(maxsize=4096)
def _identify(name: str) -> Identity:
    name = re.sub(r"[\s_]+", "-", name.strip().casefold())
    name = re.sub(r"(?:^|(?<=/))ft:([^:]+).*", r"\1", name)  # OpenAI and Mistral: ft:BASE:org:suffix:id
    name = re.sub(r"\.ft-.*", "", name)  # Azure: BASE.ft-id
    name = re.sub(r"\bdeepseek\.(?!deepseek)", "deepseek-", name)  # Bedrock: us.deepseek.r1-v1:0
    segments = name.strip("/").split("/")
    # The model is the last part of a path, unless that is a variant or a prompt, as in gpt-4o/logprobs.
    for segment in [segments[-1], *(part for part in reversed(segments[:-1]) if re.search(r"\d", part))]:
        segment = re.sub(r"^(?:[a-z-]+\.)+(?=[a-z])(?!gguf$)", "", segment)  # Bedrock's region and vendor
        if found := _FAMILY.search(segment):
            return Identity(_canonical(segment[found.start() :]), list(_FAMILIES)[(found.lastindex or 1) - 1])
    private = segments[-1]
    for pattern in _NO_PART_OF_ANY_NAME:
        private = re.sub(pattern, "", private) or private
    return Identity(private.replace(":", "-"), None)


def _canonical(name: str) -> str:
    for pattern, replacement in _REWRITES:
        name = pattern.sub(replacement, name)
    head, *words = name.split("-")
    name = "-".join([head, *(word for word in words if word and not _SERVING.fullmatch(word))])
    return name if head == "gpt" else re.sub(r"(?<=\db)-(turbo|instant)$", "", name)  # hosts' fast copies
