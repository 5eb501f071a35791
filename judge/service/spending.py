"""The model calls of a job, counted as they are made."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import NamedTuple

from judge.core.cost import total_cost
from judge.core.errors import Problem
from judge.core.grade import Grade, GradeOptions
from judge.core.item import Item
from judge.core.job import Findings, Job
from judge.core.plan import Plan
from judge.core.rubric import Rubric
from judge.service.grading import raw_grade, without_judge
from judge.service.workspace import Served, Workspace
from judge.store import cache, items

_UNCALIBRATED = GradeOptions(calibrated=False)
_ERASED = Problem(code="no_text", message="The item was erased while the job ran.")


class Spending:
    """Stores no grade. A rubric is shown to the judge as it is given, so its examples must have their text."""

    def __init__(self, workspace: Workspace, job: Job) -> None:
        self.workspace, self.job = workspace, job

    async def grade(self, rubric: Rubric, item: Item, *, fresh: bool = False) -> Grade:
        # Jobs queue with runs, so that neither keeps a caller's single grade waiting.
        async with self.workspace.runs.slots:
            erased = await asyncio.to_thread(self._erased, item.name, *(each.item_id for each in rubric.examples))
            if item.name in erased:
                return without_judge(rubric, item, error=_ERASED)
            if erased:
                rubric = rubric.showing([each for each in rubric.examples if each.item_id not in erased])
            grade = await raw_grade(self.workspace, Served(rubric, {}, 0), item, _UNCALIBRATED, fresh=fresh)
        if not fresh:
            await asyncio.to_thread(self._uncache_if_erased, item)
        cost, so_far = total_cost(grade.attempts), self.job.cost_usd
        self.job.judge_calls += len(grade.attempts)
        self.job.cost_usd = None if cost is None or so_far is None else so_far + cost
        return grade

    async def grade_afresh(self, rubric: Rubric, item: Item) -> Grade:
        return await self.grade(rubric, item, fresh=True)

    def _erased(self, *item_ids: str | None) -> set[str]:
        """A job holds its texts in memory, where an erasure does not reach."""
        with self.workspace.db.read() as session:
            found = items.named(session, self.job.rubric, set(filter(None, item_ids)))
        return {
            item_id
            for item_id, namesakes in found.items()
            if all((each.text_hash or "").startswith(items.ERASED) for each in namesakes)
        }

    def _uncache_if_erased(self, item: Item) -> None:
        """It may have been erased while the judge was answering, and the answer may quote it."""
        if self._erased(item.name):
            with self.workspace.db.write() as session:
                cache.forget(session, [item.text_hash])


Work = Callable[[Spending], Awaitable[Findings]]


class Prepared(NamedTuple):
    """A job that has been found possible, and has spent nothing yet."""

    plan: Plan
    graded_with: Sequence[Rubric]
    """For the price."""
    items: Sequence[Item]
    """Like those that it will grade."""
    work: Work
