"""Checks of an output's text."""

from functools import lru_cache
from typing import Any

import re2

from judge.checks.outcome import CheckError, Failed, quote, require
from judge.checks.script import appears, count_characters, fold, searchable, words
from judge.checks.subject import Subject, leaves, readable, structure
from judge.core.check import Contains, Exact, InSource, Length, Regex
from judge.core.errors import BadInput
from judge.core.item import as_text
from judge.embedded.spelling import normalize

MAX_PATTERN_STEPS = 500_000_000
"""RE2's worst case is the size of the compiled pattern times the length of the text."""
MAX_VALUES = 1000


def exact(check: Exact, subject: Subject) -> str:
    def comparable(text: str) -> str:
        return normalize("NFC", text.casefold() if check.ignore_case else text).strip()

    expected, found = readable(subject.expected(check.value)), subject.text
    if comparable(found) != comparable(expected):
        raise Failed(f"Expected {quote(expected)}, found {quote(found)}.")
    return "Equal to the expected text."


def contains(check: Contains, subject: Subject) -> str:
    def comparable(text: str) -> str:
        return " ".join(fold(text, ignore_case=check.ignore_case).split())

    expected = structure(subject.expected(check.value))
    phrases = [as_text(phrase) for phrase in (expected if isinstance(expected, list) else [expected])]
    if not 0 < len(phrases) <= MAX_VALUES or not all(map(comparable, phrases)):
        raise CheckError("bad_reference", f"give from 1 to {MAX_VALUES:,} phrases to look for, none of them blank")
    text = comparable(subject.text)
    found = [phrase for phrase in phrases if comparable(phrase) in text]
    if check.match == "all" and (missing := [phrase for phrase in phrases if phrase not in found]):
        raise Failed(f"Does not contain {quote(missing[0])}.")
    reason = f"Contains {quote(found)}." if found else f"Contains none of {quote(phrases)}."
    return require(bool(found) != (check.match == "none"), reason)


@lru_cache(maxsize=64)
def compile_pattern(pattern: str) -> Any:
    options = re2.Options()
    options.log_errors = False
    options.never_capture = True
    try:
        return re2.compile(normalize("NFC", pattern), options)
    except re2.error as error:
        cause = error.args[0].decode(errors="replace")
        raise BadInput(f"{cause}. Patterns are in RE2 syntax, which has no lookaround or backreferences") from None


def matches(check: Regex, subject: Subject) -> str:
    pattern, text = compile_pattern(check.pattern), normalize("NFC", subject.text)
    if pattern.programsize * len(text) > MAX_PATTERN_STEPS:
        raise CheckError("too_long", "the output is too long for so large a pattern; use smaller repeat counts")
    found = bool(pattern.fullmatch(text.strip()) if check.match == "whole" else pattern.search(text))
    return require(found != (check.match == "none"), f"{'Matches' if found else 'Does not match'} the pattern.")


def length(check: Length, subject: Subject) -> str:
    text = subject.text.strip()
    count = len(words(text)) if check.unit == "words" else count_characters(text)
    if check.min is not None and count < check.min:
        raise Failed(f"Has {count:,} {check.unit}; the least allowed is {check.min:,}.")
    if check.max is not None and count > check.max:
        raise Failed(f"Has {count:,} {check.unit}; the most allowed is {check.max:,}.")
    return f"Has {count:,} {check.unit}."


def in_source(check: InSource, subject: Subject) -> str:
    sources = [structure(source) for source in (subject.item.context, subject.item.input) if source is not None]
    if not sources:
        raise CheckError("missing_source", "give the item a context or an input to look in")
    values = {
        sought: value
        for value in leaves(structure(subject.value))
        if not isinstance(value, bool) and (sought := searchable(as_text(value))).strip()
    }
    if not values:
        raise Failed("There is no value to look for.")
    if len(values) > MAX_VALUES:
        raise CheckError("too_long", f"the output has more than {MAX_VALUES:,} values; name one with `field`")
    source = "\n".join(searchable(as_text(passage)) for passage in leaves(sources))
    for sought, value in values.items():
        if not appears(sought, source):
            raise Failed(f"{quote(value)} is not in the source.")
    return "Every value is in the source."
