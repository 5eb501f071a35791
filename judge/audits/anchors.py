"""Has the judge changed? Grade a fixed set of items again, past the cache, and compare."""

import asyncio
from collections.abc import Mapping

import numpy as np
from scipy.special import stdtr

from judge.core.base import fingerprint
from judge.core.drift import Anchor, Anchors, Finding
from judge.core.errors import Conflict
from judge.core.estimate import Estimate
from judge.core.item import Item
from judge.core.plan import DEFAULT_BUDGET, Budget, Grader, Plan, grade_all
from judge.core.rubric import Rubric
from judge.stats.agreement import Floats
from judge.stats.changepoint import ROUNDS_A_YEAR
from judge.stats.columns import judge_row, span
from judge.stats.grouped import grouped_mean

ANCHOR_ITEMS, MIN_ANCHORS = 60, 15
FALSE_ALARMS = 0.002
NEGLIGIBLE = 0.025
"""A share of the scale: a tenth of a level from 1 to 5. A steady judge would make any rounding significant."""


def plan_anchors(rubric: Rubric, items: Mapping[str, Item], budget: Budget = DEFAULT_BUDGET) -> Plan:
    """Each later `check_judge` costs half as much."""
    return budget.plan(min(len(items), ANCHOR_ITEMS), 2 * budget.calls_per_grade(rubric), at_least=MIN_ANCHORS)


async def set_anchors(
    rubric: Rubric, items: Mapping[str, Item], grade_afresh: Grader, budget: Budget = DEFAULT_BUDGET
) -> Anchors:
    """Set them anew for each rubric version, and after the judge has changed. `items` is by content hash."""
    hashes = sorted(items, key=fingerprint)[: plan_anchors(rubric, items, budget).items]
    passes = await asyncio.gather(*(grade_all(grade_afresh, rubric, map(items.__getitem__, hashes)) for _ in range(2)))
    anchors = []
    for content_hash, first, second in zip(hashes, *passes, strict=True):
        scores = {
            name: (once, again)
            for name, scale in rubric.scales.items()
            if (once := judge_row(scale, first, name)) and (again := judge_row(scale, second, name))
        }
        if scores and first.judge == second.judge:
            anchors.append(Anchor(content_hash=content_hash, judge=first.judge, scores=scores))
    return Anchors(rubric_version=rubric.version, items=anchors)


async def check_judge(rubric: Rubric, anchors: Anchors, items: Mapping[str, Item], grade_afresh: Grader) -> Finding:
    """One grade for each anchor whose item is still stored. A judge can move its mean, or only its answers."""
    if anchors.rubric_version != rubric.version:
        raise Conflict("the anchors were graded with another version of the rubric: set them again")
    kept = [anchor for anchor in anchors.items if anchor.content_hash in items]
    grades = await grade_all(grade_afresh, rubric, (items[anchor.content_hash] for anchor in kept))
    tests = []
    for name, scale in rubric.scales.items():
        rows = [
            (*anchor.scores[name], row)
            for anchor, grade in zip(kept, grades, strict=True)
            if name in anchor.scores and grade.judge == anchor.judge and (row := judge_row(scale, grade, name))
        ]
        if len(rows) < MIN_ANCHORS:
            continue
        first, second, latest = np.array(rows).transpose(1, 0, 2)
        moved = (abs(latest - first) + abs(latest - second)) / 2 - abs(first - second)
        for column, differences in enumerate((latest - (first + second) / 2).T):
            what = f"on {name}" if scale.numeric else f"for {scale.levels[column]} on {name}"
            tests.append((name, differences, f"its scores {what} moved by {differences.mean():+.2f} on average"))
        # Only a rise counts: these values are skewed, so that a chance fall often looks significant.
        if moved.mean() > 0:
            tests.append((name, moved.mean(axis=1), f"its answers on {name} moved by more than they used to vary"))
    if not tests:
        summary = (
            f"Fewer than {MIN_ANCHORS} fixed items could be graded by the same judge again, so it was not checked."
        )
        return Finding(cause="judge", changed=None, summary=summary)

    level = FALSE_ALARMS / ROUNDS_A_YEAR / sum(2 if s.numeric else len(s.levels) + 1 for s in rubric.scales.values())
    for name, differences, what in tests:
        if abs(differences.mean()) >= NEGLIGIBLE * span(rubric.scales[name]) and _p_value(differences) < level:
            summary = f"The judge has changed: on {len(differences)} fixed items, {what}."
            return Finding(cause="judge", changed=True, summary=summary, criterion=name, shift=_estimate(differences))
    count = max(len(differences) for _, differences, _ in tests)
    return Finding(cause="judge", changed=False, summary=f"The judge grades {count} fixed items as it did before.")


def _p_value(differences: Floats) -> float:
    error = max(differences.std(ddof=1) / np.sqrt(len(differences)), 1e-12)
    return float(2 * stdtr(len(differences) - 1, -abs(differences.mean()) / error))


def _estimate(differences: Floats) -> Estimate:
    count = len(differences)
    return grouped_mean(differences, np.ones(count), np.arange(count), method="paired regrading of fixed items")
