"""Run a rubric's checks on an item."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from judge.checks import resemblance, schema, text, tools, values
from judge.checks.outcome import CheckError, Failed
from judge.checks.subject import Subject
from judge.core.check import Check, CheckResult, JsonSchema, Regex
from judge.core.errors import BadInput
from judge.core.item import ItemText

_TESTS: dict[str, Callable[[Any, Subject], str]] = {
    "exact": text.exact,
    "contains": text.contains,
    "regex": text.matches,
    "length": text.length,
    "in_source": text.in_source,
    "json": values.valid_json,
    "fields": values.fields,
    "number": values.number,
    "json_schema": schema.fits_schema,
    "rouge_l": resemblance.rouge_l,
    "similarity": resemblance.similarity,
    "no_forbidden_tool": tools.no_forbidden_tool,
}
_SLOW = {"regex", "json_schema", "in_source", "rouge_l", "similarity"}


def run_checks(checks: Sequence[Check], item: ItemText) -> list[CheckResult]:
    """One result for each check, in order. Raises CheckError if one could not run."""
    results = []
    for name, check in zip(_names(checks), checks, strict=True):
        try:
            passed, reason = _run(check, item)
        except (CheckError, BadInput) as error:
            raise CheckError(error.problem.code, f"check {name}: {error}") from None
        results.append(CheckResult(name=name, passed=passed, required=check.required, reason=reason))
    return results


def validate_checks(checks: Sequence[Check]) -> None:
    """Refuse a bad pattern or schema when the rubric is saved, before any item meets it."""
    for index, check in enumerate(checks):
        try:
            if isinstance(check, Regex):
                text.compile_pattern(check.pattern)
            elif isinstance(check, JsonSchema):
                schema.compile_schema(check)
        except BadInput as error:
            raise BadInput(f"checks.{index} ({check.name or check.type}): {error}") from None


def is_slow(checks: Sequence[Check]) -> bool:
    """Whether they can take long enough to belong in a thread, off the event loop."""
    return any(check.type in _SLOW for check in checks)


def _run(check: Check, item: ItemText) -> tuple[bool, str]:
    """A pair passes if both of its outputs do."""
    test, side = _TESTS[check.type], ""
    try:
        reason = test(check, Subject(item, item.output, check.field))
        if item.output_b is not None:
            side = "output_b: "
            test(check, Subject(item, item.output_b, check.field))
    except Failed as failure:
        return False, f"{side}{failure}"
    return True, reason


def _names(checks: Sequence[Check]) -> list[str]:
    """Results are counted by name, so a repeated one is numbered."""
    seen: Counter[str] = Counter()
    names = []
    for check in checks:
        name = check.name or (f"{check.type}:{check.field}" if check.field else check.type)
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name}#{seen[name]}")
    return names
