"""What follows a closed round: a drift check, a recalibration and a step of the open trials.

It is the only work that spends money unasked, and `weekly_judge_calls` bounds it. Each step ends in an announcement,
so a follow-up that was cut short repeats none that it had finished.
"""

import asyncio

from judge.core.errors import BadInput, Conflict
from judge.core.job import Findings
from judge.core.round import Round
from judge.service.anchors import Anchoring
from judge.service.announcing import announce
from judge.service.calibrating import AUTOMATIC, recalibrate
from judge.service.drift import describe, watch
from judge.service.material import Material, read_material
from judge.service.rubrics import served
from judge.service.spending import Spending
from judge.service.trials import prepare_evidence
from judge.store import announcements

ANCHORS_SHARE = 0.6
"""The most of the allowance that watching the judge may take. Trials get whatever it leaves."""


async def follow_up(spending: Spending, closed: Round) -> Findings:
    workspace, told = spending.workspace, []

    def is_done(event: str) -> bool:
        with workspace.db.read() as session:
            return announcements.made(session, closed.rubric, event)

    # Drift comes before the refit, because a round first tests what was being served.
    steps = {"closed": _count, "drift": _check_drift, "calibration": _recalibrate, "trials": _advance_trials}
    for name, step in steps.items():
        event = f"{closed.id} {name}"
        if not await asyncio.to_thread(is_done, event) and (text := await step(spending, closed)):
            await asyncio.to_thread(announce, workspace, closed.rubric, event, text)
            told.append(text)
    return Findings(summary="\n".join(told))


async def _count(spending: Spending, closed: Round) -> str:
    material = await _material(spending, closed)
    reviewed = sum(any(review.round_id == closed.id for review in seen.reviews) for seen in material.labelled)
    return f"Round {closed.name} is closed, with {reviewed} of its {len(closed.items)} items reviewed."


async def _check_drift(spending: Spending, closed: Round) -> str:
    workspace, anchoring = spending.workspace, await _anchoring(spending, closed)
    checked = await anchoring.check(spending)
    text = describe(await asyncio.to_thread(watch, workspace, anchoring.rubric, checked))
    await asyncio.to_thread(announce, workspace, closed.rubric, f"{closed.id} drift", text)  # Before the long wait.
    await anchoring.renew(spending, checked)
    return text


async def _recalibrate(spending: Spending, closed: Round) -> str:
    fits = await asyncio.to_thread(recalibrate, spending.workspace, AUTOMATIC, closed.rubric)
    if not (anchoring := await _anchoring(spending, closed)).is_set:
        await anchoring.renew(spending, {})
    return "\n".join(fit.summary for fit in fits)


async def _advance_trials(spending: Spending, closed: Round) -> str:
    material = await _material(spending, closed)
    try:
        prepared = await asyncio.to_thread(prepare_evidence, spending.workspace, material)
    except Conflict:  # None is open.
        return ""
    except BadInput:
        return (
            "The open trials are waiting, because `weekly_judge_calls` leaves them nothing. Run `judge trial advance`."
        )
    return (await prepared.work(spending)).summary


async def _anchoring(spending: Spending, closed: Round) -> Anchoring:
    """The fixed items guard a calibration, so without one they are not paid for."""
    material = await _material(spending, closed, ANCHORS_SHARE)
    in_force = await asyncio.to_thread(served, spending.workspace, closed.rubric)
    return await asyncio.to_thread(Anchoring, spending.workspace, material, in_force.calibrations)


async def _material(spending: Spending, closed: Round, share: float = 1) -> Material:
    left = max(0, round(share * spending.workspace.settings.weekly_judge_calls) - spending.job.judge_calls)
    return await asyncio.to_thread(read_material, spending.workspace, closed.rubric, left)
