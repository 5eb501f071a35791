"""The weekly cycle. It does whatever is due and not yet done, so it may run at any time and in several processes."""

import asyncio
import logging
from datetime import UTC, datetime, time, timedelta

from judge.core.base import fingerprint, now
from judge.core.errors import Conflict
from judge.core.job import Job
from judge.core.queries import NewRound
from judge.core.round import Round, week_of
from judge.service.announcing import announce, deliver
from judge.service.jobs import launch, settle_lapsed
from judge.service.rounds import close_round, list_rounds, open_round
from judge.service.rubrics import active_rubrics
from judge.service.workspace import Workspace
from judge.store import items, jobs, rubrics
lazy from judge.service.following_up import follow_up

log = logging.getLogger(__name__)
SHORTEST_ROUND = timedelta(days=4)
"""A round that is younger than this when the week turns stays open for another."""


async def run_unless_switched_off(workspace: Workspace) -> None:
    if workspace.settings.weekly:
        await run_cycle(workspace)


async def run_cycle(workspace: Workspace) -> list[Job]:
    """Gives the jobs that this call ran."""
    today = now().date()
    monday = datetime.combine(today - timedelta(days=today.weekday()), time(), UTC)
    ran = []
    for version in await asyncio.to_thread(active_rubrics, workspace):
        try:
            if version.rubric.criteria and (job := await _turn_week(workspace, version.name, monday)):
                ran.append(job)
        except Exception:  # One rubric's trouble must not cost the others their week.
            log.exception("The weekly cycle of %s stopped, and will be tried again.", version.name)
    return ran


async def _turn_week(workspace: Workspace, rubric: str, monday: datetime) -> Job | None:
    job = None
    if closed := await asyncio.to_thread(_close_rounds, workspace, rubric, monday):
        job = await _follow_up(workspace, closed)
    await asyncio.to_thread(_open_round, workspace, rubric, monday)
    await asyncio.to_thread(deliver, workspace, rubric)
    return job


def _close_rounds(workspace: Workspace, rubric: str, monday: datetime) -> Round | None:
    """Gives the round that closed last, now or earlier. Its follow-up covers those before it."""
    found = [
        close_round(workspace, rubric, each.id)
        if not each.closed_at and each.opened_at <= monday - SHORTEST_ROUND
        else each
        for each in list_rounds(workspace, rubric)
    ]
    return max((each for each in found if each.closed_at), key=lambda each: each.closed_at or monday, default=None)


def _open_round(workspace: Workspace, rubric: str, monday: datetime) -> None:
    """A week in which a person has drawn a round is left to them."""
    with workspace.db.read() as session:
        if (running := jobs.running(session, rubric)) and running[0].kind == "weekly":
            return  # That process draws it, with the calibration that it is fitting.
    found = list_rounds(workspace, rubric)
    free = all(each.closed_at and each.opened_at < monday for each in found)
    if free and (found or _is_ready_for_its_first(workspace, rubric, monday)):
        try:
            found.append(open_round(workspace, rubric, NewRound(name=week_of(monday), until=monday)))
        except Conflict:  # No new items.
            return
    for each in found:
        if not each.closed_at:
            text = f"Round {each.name} is open, with {len(each.items)} of {each.population:,} outputs to review."
            announce(workspace, rubric, f"{each.id} opened", text)


def _is_ready_for_its_first(workspace: Workspace, rubric: str, monday: datetime) -> bool:
    """Not in the week that it was made, and not if only tests use it: nobody is waiting to review those."""
    with workspace.db.read() as session:
        made = min(version.created_at for version in rubrics.versions(session, name=rubric))
        return made < monday and items.main_source(session, rubric) == "production"


async def _follow_up(workspace: Workspace, closed: Round) -> Job | None:
    def claim() -> Job | None:
        """One that was cut short goes on with what is left of its allowance."""
        fresh = Job(id=fingerprint("weekly", closed.id), rubric=closed.rubric, kind="weekly")
        settle_lapsed(workspace, closed.rubric)
        with workspace.db.write(lock=closed.rubric) as session:
            job = jobs.find(session, closed.rubric, fresh.id) or fresh
            if job.status == "done" or jobs.running(session, closed.rubric):
                return None
            job.status, job.error = "running", None
            jobs.save(session, job, closed.id)
        return job

    if not (job := await asyncio.to_thread(claim)):
        return None
    return await asyncio.shield(launch(workspace, job, closed.id, lambda spending: follow_up(spending, closed)))
