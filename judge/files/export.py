"""Grades, reviews and rounds as flat rows, and rows as CSV or JSON Lines. Loads nothing heavy."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from pydantic import BaseModel

from judge.core.grade import CriterionGrade, Grade
from judge.core.review import Review
from judge.core.round import Round

FlatRow = dict[str, Any]

# Apostrophes are guarded too, so that taking one off always gives back what was written.
_LOOKS_LIKE_FORMULA = re.compile(r"['\s]*[=+\-@＝＋－＠]|'*[\t\r\n]")
_GRADE_FIELDS = (
    *("id", "item_id", "content_hash", "rubric", "rubric_version", "judge", "status", "passed", "score"),
    *("decided_by", "cross_model", "calibration", "language", "cached", "cost_usd"),
)


def grade_row(grade: Grade, criteria: Iterable[str] | None = None) -> FlatRow:
    """One row, with columns such as `accuracy.score` for each of `criteria` (by default, the grade's own)."""
    row: FlatRow = {field: getattr(grade, field) for field in _GRADE_FIELDS}
    for name in grade.criteria if criteria is None else criteria:
        answer = grade.criteria.get(name) or CriterionGrade()
        row |= {
            f"{name}.score": answer.score,
            f"{name}.expected": answer.expected,
            f"{name}.calibrated": answer.calibrated and answer.calibrated.score,
            f"{name}.pass_probability": answer.calibrated and answer.calibrated.pass_probability,
            f"{name}.person": answer.person,
            f"{name}.reason": answer.reason,
        }
    return row | {
        "failed_checks": ", ".join(check.name for check in grade.checks if not check.passed) or None,
        "error": grade.error and grade.error.code,
        "error_message": grade.error and grade.error.message,
        "graded_at": grade.created_at.isoformat(),
    }


def grade_rows(grades: Iterable[Grade], criteria: Iterable[str] | None = None) -> Iterator[FlatRow]:
    """Rows with equal columns. Given `criteria` it streams; otherwise it reads all the grades to find them."""
    if criteria is None:
        grades = list(grades)
        criteria = (name for grade in grades for name in grade.criteria)
    names = list(dict.fromkeys(criteria))
    return (grade_row(grade, names) for grade in grades)


def review_rows(reviews: Iterable[Review]) -> Iterator[FlatRow]:
    return (review.model_dump(mode="json") for review in reviews)


def round_rows(rounds: Iterable[Round]) -> Iterator[FlatRow]:
    """A row for each drawn item."""
    for drawn in rounds:
        facts = drawn.model_dump(mode="json", exclude={"id", "name", "items", "design"})
        for position, draw in enumerate(drawn.items, 1):
            item = draw.model_dump(mode="json", exclude={"round_id"})
            yield {"round_id": drawn.id, "round": drawn.name, "position": position, **item, **facts}


def as_csv(rows: Iterable[Mapping[str, Any]]) -> Iterator[str]:
    """A header from the first row's keys, then a line for each row. No cell can run as a formula."""
    columns = None
    for row in rows:
        if columns is None:
            columns = dict.fromkeys(row)
            yield _csv_line(columns)
        if extra := row.keys() - columns.keys():
            raise ValueError(f"the first row has no column {min(extra)!r}")
        yield _csv_line(map(row.get, columns))


def as_jsonl(values: Iterable[BaseModel | Mapping[str, Any]]) -> Iterator[str]:
    for value in values:
        line = value.model_dump_json() if isinstance(value, BaseModel) else _as_json(value)
        # Python's splitlines() and some editors also break lines at these.
        yield re.sub("[\x85\u2028\u2029]", lambda match: f"\\u{ord(match[0]):04x}", line) + "\n"


def guarded(text: str) -> str:
    """An apostrophe in front makes a spreadsheet show a formula as text."""
    return f"'{text}" if _LOOKS_LIKE_FORMULA.match(text) else text


def unguarded(text: str) -> str:
    return text.removeprefix("'") if _LOOKS_LIKE_FORMULA.match(text) else text


def _as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, allow_nan=False, default=str)


def _csv_line(values: Iterable[object]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(map(_csv_cell, values))
    return line.getvalue()


def _csv_cell(value: object) -> str:
    if value is None:
        return ""
    return _as_json(value) if isinstance(value, int | float | list | dict) else guarded(str(value))
