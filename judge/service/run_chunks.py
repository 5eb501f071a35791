"""Grading one chunk of a run. It may be repeated or cut short at any point: only what is pending is graded."""

import asyncio
import logging
from collections.abc import Callable

from judge.core.errors import Problem, Refusal, Unavailable
from judge.core.grade import Grade, GradeOptions
from judge.core.item import Item
from judge.service.grading import prepare, raw_grade, without_judge
from judge.service.rubrics import served
from judge.service.run_results import Result
from judge.service.workspace import Served, Workspace
from judge.store import items, runs
from judge.store.runs import Entry

log = logging.getLogger(__name__)
CHUNKS_AT_ONCE = 3
"""For each run and process. The next chunk is at hand before the last calls of this one end."""
PAUSE_WITHOUT_DATABASE = 1.0
_UNEXPECTED = Problem(code="internal", message="Grading failed unexpectedly. The log has the details.")
_NO_TEXT = Problem(code="no_text", message="The item's text was erased or never given, so it cannot be graded.")


async def grade_chunk(workspace: Workspace, run_id: str, start: int, stop: int) -> None:
    task = asyncio.create_task(_Chunk(workspace, run_id).grade(start, stop))
    workspace.runs.chunks.add(task)
    task.add_done_callback(workspace.runs.chunks.discard)
    try:
        await task
    except Exception:  # Left running, the run would meet the same fault for ever.
        log.exception("Run %s stopped unexpectedly.", run_id)
        await patiently(workspace, lambda: _pause(workspace, run_id, _UNEXPECTED))


async def patiently[T](workspace: Workspace, query: Callable[[], T]) -> T:
    """Run a query in a thread, waiting out a database that is restarting or full."""
    while True:
        try:
            return await asyncio.to_thread(query)
        except Unavailable as outage:
            await _wait_out(workspace, outage)


def _pause(workspace: Workspace, run_id: str, reason: Problem) -> None:
    with workspace.db.write() as session:
        runs.pause(runs.get(session, run_id, lock=True), reason)


class _Chunk:
    def __init__(self, workspace: Workspace, run_id: str) -> None:
        self._workspace, self._run_id, self._shared = workspace, run_id, workspace.runs
        self._lane = workspace.runs.lane(run_id)

    async def grade(self, start: int, stop: int) -> None:
        async with asyncio.TaskGroup() as grading, self._lane.turn:
            if self._shared.closing:
                return
            self._lane.goes_on = True
            in_force, options, waiting = await patiently(self._workspace, lambda: self._load(start, stop))
            for entry, item in waiting:
                await self._shared.slots.acquire()
                if self._shared.closing or not self._lane.goes_on:
                    self._shared.slots.release()
                    break
                task = grading.create_task(self._settle(in_force, options, entry, item))
                task.add_done_callback(lambda _: self._shared.slots.release())

    def _load(self, start: int, stop: int) -> tuple[Served, GradeOptions, list[tuple[Entry, Item | Grade]]]:
        """Each pending item or, where there is no text to grade, the error that stands for it."""
        with self._workspace.db.read() as session:
            row = runs.get(session, self._run_id)
            entries = runs.entries(session, self._run_id, start, stop) if row.status == "running" else []
            entries = [entry for entry in entries if entry.state == "pending"]
            found: dict[int, Item | Grade] = {**items.with_text(session, {entry.item for entry in entries})}
            textless = items.numbered(session, {entry.item for entry in entries} - found.keys())
        in_force = served(self._workspace, row.rubric, row.version)
        for number, stored in textless.items():
            failure = without_judge(in_force.rubric, Item(item_id=stored.item_id, output=""), error=_NO_TEXT)
            found[number] = failure.model_copy(update={"content_hash": stored.content_hash})
        return in_force, GradeOptions.model_validate_json(row.options), [(each, found[each.item]) for each in entries]

    async def _settle(self, in_force: Served, options: GradeOptions, entry: Entry, item: Item | Grade) -> None:
        grade = item if isinstance(item, Grade) else None
        while True:
            try:
                if grade is None and isinstance(item, Item):
                    grade = await self._grade(in_force, options, item)
                if not (grade and await self._shared.save(Result(self._run_id, entry, grade))):
                    self._lane.goes_on = False
                return
            except Unavailable as outage:  # An answer that is paid for is held until it can be stored.
                await _wait_out(self._workspace, outage)

    async def _grade(self, in_force: Served, options: GradeOptions, item: Item) -> Grade | None:
        """None where the run has been paused, since its other items would fare no better."""
        try:
            item = prepare(in_force.rubric, item)
        except Refusal as misfit:
            return without_judge(in_force.rubric, item, error=misfit.problem)
        try:
            return await raw_grade(self._workspace, in_force, item, options)
        except Unavailable:
            raise
        except Refusal as refusal:  # Such as a judge that this process is not configured with.
            await asyncio.to_thread(_pause, self._workspace, self._run_id, refusal.problem)
            return None
        except Exception:
            log.exception("An item of run %s could not be graded.", self._run_id)
            return without_judge(in_force.rubric, item, error=_UNEXPECTED)


async def _wait_out(workspace: Workspace, outage: Unavailable) -> None:
    workspace.runs.report(outage)
    await asyncio.sleep(PAUSE_WITHOUT_DATABASE)
