"""The language of an item, as a code such as en or th, from the Compact Language Detector 2."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache, lru_cache

import pycld2

from judge.core.item import Content, Item
from judge.core.rubric import Rubric

MIXED = "mixed"
# Percent of the text. Product names and borrowed words stay under it; a sentence in another language does not.
_MIXED_FROM = 25
_MOST_CHARACTERS = 20_000
_MESSAGE_PLUMBING = {"role", "type"}
_ADDRESS = re.compile(r"https?://\S+")
# CLD2 still uses withdrawn codes for Hebrew and Javanese, and calls Bokmål "no".
_CURRENT_CODES = {"iw": "he", "jw": "jv", "nb": "no"}
_CODE_OF_NAME = {name.casefold(): code for name, code in reversed(pycld2.LANGUAGES)}
_TAG = re.compile(r"([a-z]{2,3})(?:[-_][\w.-]+)?")


def detect_language(item: Item) -> str | None:
    """The language of the output, or of the input where the output does not tell. None if neither does."""
    return _detect([item.output, item.output_b]) or _detect(item.input)


def assumed_language(rubric: Rubric) -> str:
    """What an item counts as when it has no text, or too little to tell: the language of the rubric's questions."""
    return _language_of_questions(" ".join(criterion.question for criterion in rubric.criteria.values()))


@lru_cache(maxsize=256)
def _language_of_questions(questions: str) -> str:
    found = _detect(questions)
    return found if found and found != MIXED else "en"


def normalise_language(language: str) -> str:
    """One spelling for each language: "en-US", "EN" and "English" are all "en". Anything else is only lower-cased."""
    written = language.strip().casefold()
    written = _CODE_OF_NAME.get(written, written)
    code = tag[1] if (tag := _TAG.fullmatch(written.casefold())) else written
    return _CURRENT_CODES.get(code, code)


def language_name(code: str) -> str:
    """For sentences: "Thai" for th. A code without a name stands for itself."""
    return _names().get(code, code)


@cache
def _names() -> dict[str, str]:
    names = {normalise_language(code): name.replace("_", " ").title() for name, code in reversed(pycld2.LANGUAGES)}
    return names | {MIXED: "mixed-language text"}


def _detect(content: Content) -> str | None:
    reliable, _, found = pycld2.detect(_prose(content), isPlainText=True)
    percents: Counter[str] = Counter()
    for _, code, percent, _ in found:
        if code != "un" and not code.startswith("xx"):
            percents[normalise_language(code)] += percent
    if sum(percent >= _MIXED_FROM for percent in percents.values()) > 1:
        return MIXED
    return percents.most_common(1)[0][0] if reliable and percents else None


def _prose(content: Content) -> str:
    """The text without fenced code and web addresses, which read as English, or characters that CLD2 refuses."""
    text = " ".join(_strings(content))[:_MOST_CHARACTERS]
    text = _ADDRESS.sub(" ", " ".join(text.split("```")[::2])).replace("\n", " ")
    return text if text.isprintable() else "".join(filter(str.isprintable, " ".join(text.split())))


def _strings(content: Content) -> Iterator[str]:
    if isinstance(content, str):
        yield content
    elif isinstance(content, dict):
        yield from _strings([value for key, value in content.items() if key not in _MESSAGE_PLUMBING])
    elif isinstance(content, list):
        for part in content:
            yield from _strings(part)
