"""Running every audit of a judge, within a budget."""

import asyncio
from collections.abc import Callable, Mapping, Sequence

from judge.audits.measurement import MIN_ITEMS, to_audits
from judge.audits.preferences import measure_preferences
from judge.audits.probes import probes, swapped
from judge.audits.regrading import measure_order, measure_probe, measure_stability
from judge.core.audit import Audit
from judge.core.base import fingerprint
from judge.core.grade import Grade
from judge.core.item import Item
from judge.core.observation import Observation
from judge.core.plan import DEFAULT_BUDGET, Budget, Grader, Plan
from judge.core.rubric import Rubric

MAX_ITEMS = 200


def plan_audits(
    rubric: Rubric, observations: Sequence[Observation], items: Mapping[str, Item], budget: Budget = DEFAULT_BUDGET
) -> Plan:
    """Each item is graded twice as it is, once for each probe, and once more if it is a pair."""
    passes = 2 + len(probes(rubric, 0)) + rubric.compare
    count = min(len(_sample(observations, items, 0)), MAX_ITEMS)
    return budget.plan(count, passes * budget.calls_per_grade(rubric), at_least=MIN_ITEMS)


async def run_audits(
    rubric: Rubric,
    observations: Sequence[Observation],
    items: Mapping[str, Item],
    grade_afresh: Grader | None,
    budget: Budget = DEFAULT_BUDGET,
    *,
    aliases: Mapping[str, str] | None = None,
    seed: int = 0,
) -> list[Audit]:
    """An audit for each fault and criterion. Without `grade_afresh`, only those that cost nothing.

    `grade_afresh` must go past the cache and store nothing. `items` holds the texts by content hash, and `aliases`
    the operator's private model names.
    """
    found = measure_preferences(rubric, observations, items, aliases or {})
    if grade_afresh is None:
        return to_audits(found)
    sample = _sample(observations, items, seed)[: plan_audits(rubric, observations, items, budget).items]

    async def regrade(version: Rubric, change: Callable[[Item], Item | None]) -> list[Grade | None]:
        async def one(item: Item | None) -> Grade | None:
            return await grade_afresh(version, item) if item else None

        return await asyncio.gather(*(one(change(items[seen.content_hash])) for seen in sample))

    first, again = [await regrade(rubric, lambda item: item) for _ in range(2)]
    found += measure_stability(rubric, sample, first, again)
    if rubric.compare:
        found += measure_order(rubric, sample, first, await regrade(rubric, swapped))
    for probe in probes(rubric, seed):
        found += measure_probe(rubric, probe, sample, first, again, await regrade(probe.rubric, probe.change))
    return to_audits(found)


def _sample(observations: Sequence[Observation], items: Mapping[str, Item], seed: int) -> list[Observation]:
    distinct = {seen.content_hash: seen for seen in observations if seen.content_hash in items}
    return sorted(distinct.values(), key=lambda seen: fingerprint(seed, seen.content_hash))
