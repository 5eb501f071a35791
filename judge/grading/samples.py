"""Probabilities for a model that gives none: ask it several times, and count."""

import asyncio

from judge.core.grade import CriterionGrade, Grade
from judge.core.item import Item
from judge.core.rubric import Rubric
from judge.core.scale import Scale
from judge.grading.grades import answered, on_behalf
from judge.grading.judge import Judge
from judge.grading.panel import vote


class Sampled:
    """Each sample is a call of its own, since many providers ignore a request for several."""

    def __init__(self, judge: Judge, count: int) -> None:
        self.name, self._judge, self._count = judge.name, judge, count

    async def grade(self, rubric: Rubric, item: Item) -> Grade:
        samples = await asyncio.gather(*(self._judge.grade(rubric, item) for _ in range(self._count)))
        if failure := next((sample for sample in samples if sample.error), None):
            return on_behalf(failure, samples)
        criteria = {
            name: _count(scale, [sample.criteria[name] for sample in samples]) for name, scale in rubric.scales.items()
        }
        return on_behalf(answered(rubric, item, self.name, criteria), samples)


def _count(scale: Scale, answers: list[CriterionGrade]) -> CriterionGrade:
    return vote(scale, answers).model_copy(update={"method": "samples"})
