"""The only user of DBOS. Its workflows hold ids, and its queue decides which worker grades which chunk.

Each worker compares the queue with the run tables and enqueues what is missing. So starting a run is one commit, only
a few chunks of a large run are ever queued, and a queue that is lost, as in a restore, is simply filled again.
"""

import asyncio
import logging
import threading
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from datetime import datetime
from typing import ClassVar

from croniter import croniter
from dbos import DBOS, DBOSConfig, SetEnqueueOptions, SetWorkflowID, WorkflowStatus
from dbos import error as dbos_errors
from sqlalchemy.exc import DBAPIError

from judge.core.base import new_id, now
from judge.core.errors import Unavailable
from judge.service.heartbeat import SECONDS_BETWEEN_BEATS, Heartbeat
from judge.service.run_chunks import CHUNKS_AT_ONCE, grade_chunk
from judge.service.schedules import Schedule
from judge.service.workspace import Workspace
from judge.store import runs

log = logging.getLogger(__name__)
CHUNKS, SCHEDULED = "chunks", "scheduled"
WORKFLOW_VERSION = "1"
"""DBOS ties pending work to this, so it stays the same from release to release, as do the workflows' arguments."""
_SECONDS_BETWEEN_DISPATCHES = 0.5
_RUNS_AT_ONCE = 8


class Worker:
    current: ClassVar[Worker | None] = None
    """DBOS allows one to a process."""

    def __init__(self, workspace: Workspace, loop: asyncio.AbstractEventLoop, schedules: Sequence[Schedule]) -> None:
        self.workspace, self.schedules = workspace, {schedule.name: schedule for schedule in schedules}
        self.wake = threading.Event()
        self._loop, self._id = loop, new_id()
        self._heartbeat = Heartbeat(workspace.db, self._id)
        self._workers = 1
        self._fired: dict[str, datetime] = {}
        self._stopping = threading.Event()
        self._threads: list[threading.Thread] = []

    def start(self) -> None:
        if Worker.current:
            raise RuntimeError("This process is already a worker for another workspace.")
        Worker.current = self
        try:
            self._heartbeat.beat()  # First, so that nobody finds work in the hands of an unknown worker.
            DBOS(config=self._configuration())
            DBOS.launch()
            DBOS.register_queue(SCHEDULED, polling_interval_sec=2)
            DBOS.register_queue(
                CHUNKS, partition_worker_concurrency=CHUNKS_AT_ONCE, worker_concurrency=CHUNKS_AT_ONCE * _RUNS_AT_ONCE
            )
        except BaseException:
            self.stop()
            raise
        self.workspace.runs.wake_worker = self.wake
        self._repeat(self._heartbeat.beat, self._stopping, SECONDS_BETWEEN_BEATS)
        self._repeat(self._keep_house, self._stopping, SECONDS_BETWEEN_BEATS)
        self._repeat(self._dispatch, self.wake, _SECONDS_BETWEEN_DISPATCHES)

    def stop_dispatching(self) -> None:
        self._stopping.set()
        self.wake.set()
        for thread in self._threads:
            thread.join(5)

    def stop(self) -> None:
        DBOS.destroy()
        Worker.current = None
        with suppress(Unavailable):
            self._heartbeat.leave()

    def wait_for(self, work: Callable[[Workspace], Awaitable[object]]) -> None:
        """Workflows run in threads, and the judges on the workspace's event loop."""

        async def on_loop() -> None:
            await work(self.workspace)

        asyncio.run_coroutine_threadsafe(on_loop(), self._loop).result()

    def _configuration(self) -> DBOSConfig:
        return {
            "name": "calibrated-judge",
            "system_database_url": self.workspace.db.queue_url(),
            "application_version": WORKFLOW_VERSION,
            "executor_id": self._id,
            "use_listen_notify": False,
            "log_level": "ERROR",
        }

    def _repeat(self, chore: Callable[[], None], early: threading.Event, seconds: float) -> None:
        def repeat() -> None:
            while not self._stopping.is_set():
                try:
                    chore()
                except Unavailable as outage:
                    self.workspace.runs.report(outage)
                except DBAPIError as outage:
                    self.workspace.runs.report(Unavailable(f"The queue is not available: {outage.orig}"))
                except Exception:
                    log.exception("A worker's routine failed, and will be tried again.")
                early.wait(seconds)

        self._threads.append(threading.Thread(target=repeat, name="judge-worker", daemon=True))
        self._threads[-1].start()

    def _keep_house(self) -> None:
        # Read before the beats, so that a worker which has only just joined is not missed.
        holders = {workflow.executor_id for workflow in _workflows("PENDING") if workflow.executor_id}
        alive = self._heartbeat.alive()
        self._workers = len(alive | {self._id})
        if dead := holders - alive - {self._id}:
            log.warning("Taking over the work of %d worker(s) that stopped.", len(dead))
            DBOS.recover_workflows(sorted(dead))
        if ended := _workflows("SUCCESS", "ERROR", "MAX_RECOVERY_ATTEMPTS_EXCEEDED", name="grade_chunk"):
            DBOS.delete_workflows([workflow.workflow_id for workflow in ended])
        for schedule in self.schedules.values():
            self._fire(schedule)

    def _fire(self, schedule: Schedule) -> None:
        due: datetime = croniter(schedule.cron, now()).get_prev(datetime)
        if self._fired.get(schedule.name) != due:
            # DBOS runs a workflow id once, however many workers enqueue it.
            with SetWorkflowID(f"{schedule.name}@{due.isoformat()}"):
                DBOS.enqueue_workflow(SCHEDULED, _run_schedule, schedule.name)
            self._fired[schedule.name] = due

    def _dispatch(self) -> None:
        self.wake.clear()
        with self.workspace.db.read() as session:
            running = runs.for_workers(session)
        if not running:
            return
        queued = {workflow.deduplication_id for workflow in _workflows("ENQUEUED", "PENDING", name="grade_chunk")}
        for row in running:
            with self.workspace.db.read() as session:
                starts = runs.unfinished_chunks(session, row, limit=(CHUNKS_AT_ONCE + 2) * self._workers)
            for start in starts:
                if (name := f"{row.id}:{start}") not in queued:
                    options = SetEnqueueOptions(deduplication_id=name, queue_partition_key=row.id)
                    with options, suppress(dbos_errors.DBOSQueueDeduplicatedError):
                        DBOS.enqueue_workflow(CHUNKS, _grade_chunk, row.id, start, start + row.chunk_size)
        DBOS.wake_queue(CHUNKS)


def _workflows(*statuses: str, name: str | None = None) -> list[WorkflowStatus]:
    return DBOS.list_workflows(status=list(statuses), name=name, load_input=False, load_output=False)


def _worker() -> Worker:
    assert Worker.current
    return Worker.current


@DBOS.workflow(name="grade_chunk")
def _grade_chunk(run_id: str, start: int, stop: int) -> None:
    """It needs no steps: each grade is its own checkpoint."""
    worker = _worker()
    try:
        worker.wait_for(lambda workspace: grade_chunk(workspace, run_id, start, stop))
    finally:
        # A moment later, when DBOS has counted this workflow as ended.
        threading.Timer(0.03, worker.wake.set).start()


@DBOS.workflow(name="run_schedule")
def _run_schedule(name: str) -> None:
    _do_scheduled_work(name)


@DBOS.step(name="do_scheduled_work", retries_allowed=True, interval_seconds=2, max_attempts=12)
def _do_scheduled_work(name: str) -> None:
    if schedule := _worker().schedules.get(name):
        _worker().wait_for(schedule.work)
