"""Judges asked one after another: the next when one fails, and in a cascade also when one is unsure."""

from collections.abc import Callable, Sequence

from judge.core.errors import Problem
from judge.core.grade import CriterionGrade, Grade
from judge.core.item import Item
from judge.core.rubric import Rubric
from judge.core.scale import Scale, level_key
from judge.grading.grades import on_behalf
from judge.grading.judge import Judge

SURE = 0.8
"""The probability that a judge must give its own verdict, where no calibration says how far to trust it."""


class Cascade:
    """The last judge asked answers. If it fails, so does the cascade: an earlier answer was not good enough."""

    def __init__(self, stages: Sequence[Judge], accepts: Callable[[Grade], bool] = lambda _: True) -> None:
        self.name, self._stages, self._accepts = stages[0].name, stages, accepts

    async def grade(self, rubric: Rubric, item: Item) -> Grade:
        asked = []
        for stage in self._stages:
            asked.append(grade := await stage.grade(rubric, item))
            if stage is not self._stages[-1] and not grade.error and self._accepts(grade):
                break
        return on_behalf(_with_every_cause(asked), asked)


def _with_every_cause(asked: list[Grade]) -> Grade:
    """The last grade. If it is an error, it also says why the judges before it failed, which matters more."""
    last = asked[-1]
    causes = {grade.judge: grade.error.message for grade in asked if grade.error}
    if not last.error or len(causes) == 1:
        return last
    message = "\n".join(f"{judge}: {cause}" for judge, cause in causes.items())
    return last.model_copy(update={"error": Problem(code=last.error.code, message=message)})


def looks_sure(rubric: Rubric, grade: Grade) -> bool:
    return all(_looks_sure(rubric.scales[name], answer) for name, answer in grade.criteria.items())


def _looks_sure(scale: Scale, answer: CriterionGrade) -> bool:
    if answer.split or answer.order_flipped:
        return False
    if answer.score is None:
        return True
    if answer.probabilities:
        verdict = scale.passes if scale.kind == "ordinal" else str
        agreeing = (level for level in scale.levels if verdict(level) == verdict(answer.score))
        return sum(answer.probabilities.get(level_key(level), 0.0) for level in agreeing) >= SURE
    if scale.pass_at is None:
        return True
    # With only a score to go by, doubt those next to the pass mark, unless they end the scale.
    return answer.score in scale.bounds or answer.score not in (scale.pass_at - 1, scale.pass_at)
