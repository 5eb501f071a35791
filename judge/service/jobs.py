"""Running jobs in the background. A rubric has one at a time, across processes, so no two pay for the same work."""

import asyncio
import logging
import threading
import time
from contextlib import suppress

from sqlmodel import Session

from judge.core.errors import Conflict, NotFound, Problem, Refusal, Unavailable
from judge.core.job import Job
from judge.service.rubrics import served
from judge.service.run_chunks import patiently
from judge.service.spending import Spending, Work
from judge.service.workspace import Workspace
from judge.store import jobs

log = logging.getLogger(__name__)
_SECONDS_BETWEEN_SAVES = 2


def list_jobs(workspace: Workspace, rubric: str) -> list[Job]:
    served(workspace, rubric)
    settle_lapsed(workspace, rubric)
    with workspace.db.read() as session:
        return jobs.of_rubric(session, rubric)


def get_job(workspace: Workspace, rubric: str, job_id: str) -> Job:
    settle_lapsed(workspace, rubric)
    with workspace.db.read() as session:
        if found := jobs.find(session, rubric, job_id):
            return found
    raise NotFound(f"The rubric {rubric!r} has no job {job_id!r}.", code="unknown_job")


def settle_lapsed(workspace: Workspace, rubric: str) -> None:
    """A hold also runs out during a long write or an outage. A job has failed only if it stays silent after that."""
    with workspace.db.read() as session:
        if not jobs.lapsed(session, rubric):
            return
    with workspace.db.write(lock=rubric):
        pass  # Whatever kept the job from saving has now ended.
    time.sleep(2 * _SECONDS_BETWEEN_SAVES)
    with workspace.db.write(lock=rubric) as session:
        for job, request in jobs.lapsed(session, rubric):
            jobs.save(session, job, request)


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
        with workspace.db.write(lock=job.rubric) as session:
            jobs.save(session, job, request)

    def keep_saving() -> None:
        while not ended.wait(_SECONDS_BETWEEN_SAVES):
            with suppress(Unavailable):
                save()

    # In a thread of its own, so that a long computation on the event loop does not silence it.
    ended = threading.Event()
    threading.Thread(target=keep_saving, name="judge-job", daemon=True).start()
    try:
        job.findings = await work(Spending(workspace, job))
    except Refusal as refusal:
        job.error = refusal.problem
    except asyncio.CancelledError:
        job.error = jobs.INTERRUPTED
    except Exception:
        log.exception("Job %s stopped unexpectedly.", job.id)
        job.error = Problem(code="internal", message="The job stopped unexpectedly. The server's log has the cause.")
    job.status = "failed" if job.error else "done"
    ended.set()
    if job.error:
        with suppress(Unavailable):  # Its hold runs out, to the same effect.
            await asyncio.to_thread(save)
    else:
        await patiently(workspace, save)  # The findings are paid for.
    return job
