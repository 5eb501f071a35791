"""Bringing a calibration back after the rubric or the judge has changed: grade the reviewed items again, and refit."""

import asyncio

from judge.core.grade import Grade
from judge.core.item import Item
from judge.core.job import Findings, NewJob
from judge.service.calibrating import AUTOMATIC, recalibrate
from judge.service.material import Material
from judge.service.observing import still_stored
from judge.service.spending import Prepared, Spending
from judge.service.workspace import Workspace
from judge.store import grades


def prepare_regrade(workspace: Workspace, material: Material, _: NewJob) -> Prepared:
    rubric, ungraded = material.shown, material.ungraded
    plan = material.budget.plan(len(ungraded), material.budget.calls_per_grade(rubric))
    # The newest first, in case the budget does not reach all.
    newest = sorted(ungraded, key=lambda seen: str(seen.item.occurred_at), reverse=True)[: plan.items]
    texts = [material.items[seen.content_hash].model_copy(update=vars(seen.item)) for seen in newest]

    def store(grade: Grade) -> None:
        with workspace.db.write() as session:
            grades.add(session, still_stored(session, rubric.name, [grade]))

    async def work(spending: Spending) -> Findings:
        async def regrade(item: Item) -> bool:
            # The cache may hold the answers of the judge as it was before it changed.
            grade = await spending.grade_afresh(rubric, item)
            await asyncio.to_thread(store, grade)
            return not grade.error

        graded = sum(await asyncio.gather(*map(regrade, texts)))
        fits = await asyncio.to_thread(recalibrate, workspace, AUTOMATIC, rubric.name)
        summary = f"Graded {graded} of the {len(ungraded)} reviewed items that lacked a current grade."
        return Findings(summary=" ".join([summary, *(fit.summary for fit in fits)]))

    return Prepared(plan, [rubric], texts, work)
