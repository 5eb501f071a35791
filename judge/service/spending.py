"""The model calls of a job, counted as they are made."""

from collections.abc import Awaitable, Callable, Sequence
from typing import NamedTuple

from judge.core.cost import total_cost
from judge.core.grade import Grade, GradeOptions
from judge.core.item import Item
from judge.core.job import Findings, Job
from judge.core.plan import Plan
from judge.core.rubric import Rubric
from judge.service.grading import raw_grade
from judge.service.workspace import Served, Workspace

_UNCALIBRATED = GradeOptions(calibrated=False)


class Spending:
    """Stores no grade. A rubric is shown to the judge as it is given, so its examples must have their text."""

    def __init__(self, workspace: Workspace, job: Job) -> None:
        self.workspace, self.job = workspace, job

    async def grade(self, rubric: Rubric, item: Item, *, fresh: bool = False) -> Grade:
        # Jobs queue with runs, so that neither keeps a caller's single grade waiting.
        async with self.workspace.runs.slots:
            grade = await raw_grade(self.workspace, Served(rubric, {}, 0), item, _UNCALIBRATED, fresh=fresh)
        cost, so_far = total_cost(grade.attempts), self.job.cost_usd
        self.job.judge_calls += len(grade.attempts)
        self.job.cost_usd = None if cost is None or so_far is None else so_far + cost
        return grade

    async def grade_afresh(self, rubric: Rubric, item: Item) -> Grade:
        return await self.grade(rubric, item, fresh=True)


Work = Callable[[Spending], Awaitable[Findings]]


class Prepared(NamedTuple):
    """A job that has been found possible, and has spent nothing yet."""

    plan: Plan
    graded_with: Sequence[Rubric]
    """For the price."""
    items: Sequence[Item]
    """Like those that it will grade."""
    work: Work
