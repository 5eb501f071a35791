"""Judges favour a position, so a pair is shown in both orders, and only a verdict that survives the swap counts."""

import asyncio

from judge.core.grade import CriterionGrade, Grade
from judge.core.item import Item
from judge.core.rubric import Rubric
from judge.core.scale import Scale, turned
from judge.grading.grades import answered, on_behalf
from judge.grading.judge import Judge


class BothOrders:
    def __init__(self, judge: Judge) -> None:
        self.name, self._judge = judge.name, judge

    async def grade(self, rubric: Rubric, item: Item) -> Grade:
        swapped = item.model_copy(update={"output": item.output_b, "output_b": item.output})
        forward, backward = await asyncio.gather(self._judge.grade(rubric, item), self._judge.grade(rubric, swapped))
        if forward.error or backward.error:
            return on_behalf(forward if forward.error else backward, [forward, backward])
        criteria = {
            name: _reconcile(scale, forward.criteria[name], backward.criteria[name])
            for name, scale in rubric.scales.items()
        }
        return on_behalf(answered(rubric, item, self.name, criteria), [forward, backward])


def _reconcile(scale: Scale, forward: CriterionGrade, backward: CriterionGrade) -> CriterionGrade:
    if forward.score is None and backward.score is None:
        return forward
    flipped = backward.score is None or forward.score != turned(str(backward.score))
    score = "tie" if flipped else str(forward.score)
    probabilities = None
    if forward.probabilities and backward.probabilities:
        probabilities = {
            level: (forward.probabilities.get(level, 0.0) + backward.probabilities.get(str(turned(level)), 0.0)) / 2
            for level in map(str, scale.levels)
        }
    reason = forward.reason
    if flipped and forward.reason and backward.reason:
        reason = f"As given: {forward.reason}\nWith a and b exchanged: {backward.reason}"
    return CriterionGrade(
        score=score,
        expected=scale.expected(probabilities) if probabilities else scale.number(score),
        probabilities=probabilities,
        reason=reason,
        method=forward.method if probabilities else "plain",
        split=forward.split or backward.split,
        order_flipped=flipped,
    )
