"""Running jobs in the background. A rubric has one at a time, across processes, so no two pay for the same work."""

import asyncio
import logging
from contextlib import suppress

from sqlmodel import Session

from judge.core.errors import Conflict, NotFound, Problem, Refusal, Unavailable
from judge.core.job import Job
from judge.service.rubrics import served
from judge.service.spending import Spending, Work
from judge.service.workspace import Workspace
from judge.store import jobs

log = logging.getLogger(__name__)
_SECONDS_BETWEEN_SAVES = 2


def list_jobs(workspace: Workspace, rubric: str) -> list[Job]:
    served(workspace, rubric)
    with workspace.db.read() as session:
        return jobs.of_rubric(session, rubric)


def get_job(workspace: Workspace, rubric: str, job_id: str) -> Job:
    with workspace.db.read() as session:
        if found := jobs.find(session, rubric, job_id):
            return found
    raise NotFound(f"The rubric {rubric!r} has no job {job_id!r}.", code="unknown_job")


def same_job(session: Session, rubric: str, request: str) -> Job | None:
    """The running job, if it is of this request. Refuses while the rubric is busy with another."""
    if not (running := jobs.running(session, rubric)):
        return None
    other, asked = running
    if asked != request:
        raise Conflict(
            f"A job ({other.kind}, {other.id}) is running on this rubric. Try again when it ends.", code="busy"
        )
    return other


def launch(workspace: Workspace, job: Job, request: str, work: Work) -> asyncio.Task[Job]:
    """Run a job that this process has saved as running."""
    task = asyncio.create_task(_run(workspace, job, request, work))
    workspace.jobs.add(task)
    task.add_done_callback(workspace.jobs.discard)
    return task


async def _run(workspace: Workspace, job: Job, request: str, work: Work) -> Job:
    def save() -> None:
        # If the database is away for long, the hold runs out and the job shows as interrupted.
        with suppress(Unavailable), workspace.db.write(lock=job.rubric) as session:
            jobs.save(session, job, request)

    working = asyncio.ensure_future(work(Spending(workspace, job)))
    try:
        while not (await asyncio.wait([working], timeout=_SECONDS_BETWEEN_SAVES))[0]:
            await asyncio.to_thread(save)
        job.findings = working.result()
    except Refusal as refusal:
        job.error = refusal.problem
    except asyncio.CancelledError:
        working.cancel()
        job.error = jobs.INTERRUPTED
    except Exception:
        log.exception("Job %s stopped unexpectedly.", job.id)
        job.error = Problem(code="internal", message="The job stopped unexpectedly. The server's log has the cause.")
    job.status = "failed" if job.error else "done"
    await asyncio.to_thread(save)
    return job
