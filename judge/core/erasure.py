"""Erasure: an item's text goes, with every free text that may quote it. Its id, facts and scores stay."""

from pydantic import Field

from judge.core.base import Given, Name, Slug, Value
from judge.core.errors import Problem
from judge.core.grade import Grade
from judge.core.review import Review

_GONE = "Erased."


class NewErasure(Given):
    item_ids: list[Name] = Field(min_length=1, max_length=10_000)
    rubric: Slug | None = None
    """Where to look the ids up. By default, in every rubric."""


class Erasure(Value):
    items: int
    """How many were erased. It includes those with the same text under another id or rubric."""
    unknown_ids: list[str] = []
    still_quoted_by: list[str] = []
    """Rubric versions into which somebody wrote the text out. A version never changes, so these still hold it."""


def without_reasons(grade: Grade) -> Grade:
    return grade.model_copy(
        update={
            "criteria": {name: each.model_copy(update={"reason": None}) for name, each in grade.criteria.items()},
            "checks": [check.model_copy(update={"reason": _GONE}) for check in grade.checks],
            "attempts": [each.model_copy(update={"error": _only_code(each.error)}) for each in grade.attempts],
            "error": _only_code(grade.error),
        }
    )


def without_critique(review: Review) -> Review:
    return review.model_copy(update={"critique": None})


def _only_code(problem: Problem | None) -> Problem | None:
    return problem and Problem(code=problem.code, message=_GONE)
