"""Checks of the values in an output."""

from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from judge.checks.outcome import CheckError, Failed, quote, require
from judge.checks.script import numbers
from judge.checks.subject import Subject, structure
from judge.core.check import Fields, Json, Number
from judge.core.item import as_text

MAX_DIGITS = 1000


def valid_json(check: Json, subject: Subject) -> str:
    _ = subject.json
    return "Valid JSON."


def fields(check: Fields, subject: Subject) -> str:
    expected = structure(subject.expected(check.value))
    if not isinstance(expected, dict) or not expected:
        raise CheckError("bad_reference", "the item's reference must be a JSON object with at least one field")
    if difference := next(_differences(subject.json, expected, check.field or ""), None):
        raise Failed(difference)
    return "Every expected field is equal."


def number(check: Number, subject: Subject) -> str:
    wanted = numbers(as_text(subject.expected(check.value)))
    if len(wanted) != 1 or len(str(wanted[0])) > MAX_DIGITS:
        raise CheckError("bad_reference", "the item's reference must hold exactly one number")
    candidates = set(numbers(subject.text))
    if len(candidates) != 1:
        raise Failed(f"Expected one number, found {len(candidates)}.")
    found, expected = candidates.pop(), wanted[0]
    # In decimals, 1.1 is within 0.1 of 1; in floats it is not.
    allowed = max(Decimal(str(check.tolerance)), Decimal(str(check.relative_tolerance)) * abs(expected))
    near = found == expected or (allowed > 0 and expected - allowed <= found <= expected + allowed)
    return require(near, f"Expected {expected}{f' ± {allowed}' if allowed else ''}, found {found!s:.80}.")


def _differences(found: Any, expected: Any, path: str) -> Iterator[str]:
    prefix = f"{path}." if path else ""
    if isinstance(found, dict) and isinstance(expected, dict):
        for key, value in expected.items():
            if key in found:
                yield from _differences(found[key], value, f"{prefix}{key}")
            else:
                yield f"The output has no field {prefix}{key}."
    elif isinstance(found, list) and isinstance(expected, list) and len(found) == len(expected):
        for index, (entry, value) in enumerate(zip(found, expected, strict=True)):
            yield from _differences(entry, value, f"{prefix}{index}")
    elif found != expected or isinstance(found, bool) != isinstance(expected, bool):
        yield f"{path or 'The output'} is {quote(found)}, expected {quote(expected)}."
