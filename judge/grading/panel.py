"""A panel: several judges answer, and a verdict needs more than half of them, counting those that failed."""

import asyncio
from collections import Counter
from collections.abc import Iterable, Sequence
from statistics import fmean, median

from judge.core.cost import total_cost
from judge.core.grade import CriterionGrade, CrossModel, Grade, Signal
from judge.core.item import Item
from judge.core.rubric import Rubric
from judge.core.scale import Scale, Score, level_key
from judge.core.verdict import decide
from judge.grading.judge import Judge

_CLOSEST_FIRST: tuple[CrossModel, ...] = ("same_family", "unknown", "other_family")


class Panel:
    def __init__(self, members: Sequence[Judge]) -> None:
        self.name, self._members = panel_name(member.name for member in members), members

    async def grade(self, rubric: Rubric, item: Item) -> Grade:
        return combine(rubric, await asyncio.gather(*(member.grade(rubric, item) for member in self._members)))


def panel_name(names: Iterable[str]) -> str:
    """The same in any order. A panel of one is that judge."""
    distinct = sorted(set(names))
    return distinct[0] if len(distinct) == 1 else f"panel({', '.join(distinct)})"


def combine(rubric: Rubric, grades: Sequence[Grade]) -> Grade:
    """Different judges' grades of one item as one decided grade, named after those that answered.

    A judge that was never asked about a criterion has no vote on it.
    """
    if len(grades) == 1:
        return decide(rubric, grades[0])
    grades = sorted(grades, key=lambda grade: grade.judge)
    answering = [grade for grade in grades if not grade.error]
    criteria = {}
    for name, scale in rubric.scales.items():
        asked = {
            grade.judge: grade.criteria.get(name) or CriterionGrade(unscored="error")
            for grade in grades
            if name in grade.criteria or grade.error
        }
        if asked:
            criteria[name] = vote(scale, list(asked.values()))
            criteria[name].members = {
                judge: Signal(score=answer.score, expected=_expected(scale, answer), probabilities=answer.probabilities)
                for judge, answer in asked.items()
            }
    attempts = [attempt for grade in grades for attempt in grade.attempts]
    unrecorded = any(grade.cost_usd is None and not grade.attempts for grade in grades)
    first = grades[0]
    panel = Grade(
        item_id=first.item_id,
        content_hash=first.content_hash,
        rubric=rubric.name,
        rubric_version=rubric.version,
        judge=panel_name(grade.judge for grade in answering or grades),
        criteria=criteria,
        cross_model=closest(grade.cross_model for grade in answering or grades),
        checks=first.checks,
        attempts=attempts,
        error=None if answering else first.error,
        cached=all(grade.cached for grade in grades),
        cost_usd=None if unrecorded else total_cost(attempts),
        language=first.language,
        created_at=max(grade.created_at for grade in grades),
    )
    return decide(rubric, panel)


def closest(relations: Iterable[CrossModel]) -> CrossModel:
    """A panel is only as independent of the producer as its closest member."""
    return min(relations, key=_CLOSEST_FIRST.index, default="unknown")


def vote(scale: Scale, answers: Sequence[CriterionGrade]) -> CriterionGrade:
    """An ordinal's score is the median, which always sides with a majority. `expected` is the mean."""
    scored = [answer for answer in answers if answer.score is not None]
    scores = [answer.score for answer in answers if answer.score is not None]
    abstaining = [answer for answer in answers if answer.unscored == "not_applicable"]
    if 2 * len(abstaining) > len(answers):
        return CriterionGrade(unscored="not_applicable", reason=abstaining[0].reason, method="panel")
    if not scored:
        why = next((answer.unscored for answer in answers if answer.unscored != "not_applicable"), None)
        return CriterionGrade(unscored=why or "error", split=bool(abstaining))

    votes = Counter(scale.passes(score) if scale.kind == "ordinal" else score for score in scores)
    [(winner, count)] = votes.most_common(1)
    split = 2 * count <= len(answers) and (scale.gates or scale.kind != "ordinal")
    score: Score | None = winner
    if scale.kind == "ordinal":
        middle = median(map(float, scores))
        score = int(middle) if middle.is_integer() else middle
    elif split:
        score = "tie" if scale.kind == "pair" else None

    expectations = [number for answer in scored if (number := _expected(scale, answer)) is not None]
    agreeing = [answer for answer in scored if answer.score == score] or scored
    return CriterionGrade(
        score=score,
        expected=fmean(expectations) if expectations else None,
        probabilities=_pooled(scale, scored),
        reason=next((answer.reason for answer in agreeing if answer.reason), None),
        method="panel",
        split=split,
        order_flipped=score == "tie" and any(answer.order_flipped for answer in scored),
    )


def _expected(scale: Scale, answer: Signal) -> float | None:
    if answer.expected is not None or answer.score is None or not scale.numeric:
        return answer.expected
    return scale.expected(answer.probabilities) if answer.probabilities else scale.number(answer.score)


def _pooled(scale: Scale, answers: Sequence[Signal]) -> dict[str, float] | None:
    """The members' mean distribution, where a plain score is all on its level. A fraction has no level."""
    pooled: dict[str, float] = {}
    for answer in answers:
        if not answer.probabilities and answer.score not in scale.levels:
            return None
        for key, share in (answer.probabilities or {level_key(scale.read(answer.score)): 1.0}).items():
            pooled[key] = pooled.get(key, 0.0) + share
    return {key: pooled[key] / len(answers) for key in map(level_key, scale.levels) if key in pooled}
