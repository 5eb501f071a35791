"""Putting a case into a prompt or a request body. One pass, so a mark inside a case's own text stays text."""

import re

from judge.checks.outcome import Failed
from judge.checks.subject import Subject
from judge.core.errors import BadInput
from judge.core.item import Content, ItemText, as_text
from judge.core.suite import Case

_MARK = re.compile(r"\{\{\s*(\w+)(?:\.([^\s{}]+))?\s*\}\}")
_NO_ITEM = ItemText()


def part(content: Content, path: str | None) -> Content:
    """What stands at a path such as tenants.0.name, also in JSON written as text. Raises LookupError."""
    try:
        return Subject(_NO_ITEM, content, path).value
    except Failed:
        raise LookupError(path) from None


def fill_text(template: str, case: Case) -> str:
    return _MARK.sub(lambda mark: as_text(_marked(mark, case)), template)


def fill_json(template: Content, case: Case) -> Content:
    """A string that is one mark and nothing else takes the value as it is, so a list stays a list."""
    if isinstance(template, dict):
        return {key: fill_json(child, case) for key, child in template.items()}
    if isinstance(template, list):
        return [fill_json(child, case) for child in template]
    if not isinstance(template, str):
        return template
    return _marked(mark, case) if (mark := _MARK.fullmatch(template)) else fill_text(template, case)


def marks(template: Content) -> set[str]:
    return {mark[1] for mark in _MARK.finditer(as_text(template))}


def _marked(mark: re.Match[str], case: Case) -> Content:
    if mark[1] not in ("input", "context", "fault"):
        raise BadInput(f"The target has the mark {mark[0]}; use {{{{input}}}}, {{{{context}}}} or {{{{input.FIELD}}}}.")
    try:
        return part(getattr(case, mark[1]), mark[2])
    except LookupError:
        raise BadInput(f"The target has the mark {mark[0]}, but the case {case.name!r} has no such field.") from None
