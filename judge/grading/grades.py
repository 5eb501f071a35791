"""The few ways in which judges make a grade."""

from collections.abc import Iterable

from judge.core.errors import Problem
from judge.core.grade import Attempt, CriterionGrade, Grade
from judge.core.item import Item
from judge.core.rubric import Rubric


def answered(
    rubric: Rubric, item: Item, judge: str, criteria: dict[str, CriterionGrade], attempts: Iterable[Attempt] = ()
) -> Grade:
    """The verdict, cost and item's name are left to the bench, which fills them in once."""
    return Grade(
        item_id=item.item_id or "",
        rubric=rubric.name,
        rubric_version=rubric.version,
        judge=judge,
        criteria=criteria,
        attempts=list(attempts),
        checks=[],
    )


def failed(rubric: Rubric, item: Item, judge: str, error: Problem, attempts: Iterable[Attempt] = ()) -> Grade:
    grade = answered(
        rubric, item, judge, {name: CriterionGrade(unscored="error") for name in rubric.criteria}, attempts
    )
    grade.status, grade.error = "error", error
    return grade


def on_behalf(chosen: Grade, asked: list[Grade]) -> Grade:
    """One grade's answer, with the record of all that were asked."""
    if len(asked) == 1:
        return chosen
    attempts = [attempt for grade in asked for attempt in grade.attempts]
    return chosen.model_copy(update={"attempts": attempts, "cached": not attempts and chosen.cached})
