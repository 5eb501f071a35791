import asyncio
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any, Unpack

from judge.client.calls import Calls, call
from judge.client.grades import OptionFields
from judge.client.http import as_json, path
from judge.core.cost import CostEstimate
from judge.core.errors import Conflict, Refusal
from judge.core.grade import Grade
from judge.core.item import Item
from judge.core.page import MAX_PAGE, Page
from judge.core.rubric import Rubric
from judge.core.run import Run

Items = Iterable[Item | Mapping[str, Any]]
Progress = Callable[[Run, list[Grade]], object]
_PIECE_ITEMS, _PIECE_BYTES = 1000, 2_000_000
_FIRST_POLL, _SLOWEST_POLL = 0.02, 0.25


class RunFields(OptionFields, total=False):
    """The fields of `RunOptions`."""

    max_usd: float | None


class RunCalls(Calls):
    @call
    async def grade_many(
        self, rubric: str | Rubric, items: Items, *, on_progress: Progress | None = None, **options: Unpack[RunFields]
    ) -> list[Grade]:
        """A grade for each item, in order. Interrupting it cancels the run; a run that stops early raises Conflict."""
        grades: list[Grade] = []

        def collect(run: Run, new: list[Grade]) -> None:
            grades.extend(new)
            if on_progress:
                on_progress(run, new)

        run = await self._upload(rubric, items, options)
        try:
            await self._resume(run.id)
            run = await self._follow(run.id, collect)
        except BaseException:
            with suppress(Refusal):
                await self.http.call("POST", path("runs", run.id, "cancel"), Run)
            raise
        if run.status != "done":
            why = f" {run.reason.message}" if run.reason else ""
            message = f"Run {run.id} is {run.status} after {run.finished:,} of {run.total:,} items.{why}"
            raise Conflict(message, code=run.reason.code if run.reason else run.status)
        return grades

    @call
    async def start_run(
        self, rubric: str | Rubric, items: Items, *, start: bool = True, **options: Unpack[RunFields]
    ) -> Run:
        """Send any number of items, in pieces. None is graded until all are in, or with `start=False` until resumed."""
        run = await self._upload(rubric, items, options)
        return await self._resume(run.id) if start else run

    @call
    async def estimate_run(self, rubric: str | Rubric, items: Items, **options: Unpack[RunFields]) -> CostEstimate:
        """What a run would cost with an empty cache. No item is stored and no model is called."""
        total = CostEstimate()
        for piece in _pieces(items):
            body = {"rubric": rubric, "items": piece, **options}
            total += await self.http.call("POST", path("runs", "estimate"), CostEstimate, body)
        return total

    @call
    async def run(self, run_id: str) -> Run:
        return await self.http.call("GET", path("runs", run_id), Run)

    @call
    async def runs(self, rubric: str | None = None, *, limit: int = 100) -> list[Run]:
        """The latest runs, newest first."""
        return (await self.http.call("GET", path("runs"), Page[Run], rubric=rubric, limit=limit)).data

    @call
    async def follow_run(self, run_id: str, on_progress: Progress | None = None) -> Run:
        """Wait until the run stops. `on_progress` is given the run and its next grades, in item order."""
        return await self._follow(run_id, on_progress)

    @call
    async def run_grades(self, run_id: str) -> list[Grade]:
        """The grades so far, in item order, up to the first item that has none."""
        grades: list[Grade] = []
        while True:
            grades += (page := await self._grades_from(run_id, len(grades)))
            if len(page) < MAX_PAGE:
                return grades

    @call
    async def cancel_run(self, run_id: str) -> Run:
        return await self.http.call("POST", path("runs", run_id, "cancel"), Run)

    @call
    async def resume_run(self, run_id: str, *, retry_errors: bool = False, max_usd: float | None = None) -> Run:
        """Start an open run, or go on with one that has stopped. `max_usd` replaces its cap."""
        return await self._resume(run_id, retry_errors=retry_errors, max_usd=max_usd)

    @call
    async def regrade(self, rubric: str, **options: Unpack[RunFields]) -> Run:
        """Start grading the labelled items again, under the active version or with another judge."""
        return await self.http.call("POST", path("rubrics", rubric, "regrade"), Run, options)

    async def _upload(self, rubric: str | Rubric, items: Items, options: RunFields) -> Run:
        pieces = _pieces(items)
        body = {"rubric": rubric, "items": next(pieces), "start": False, **options}
        run = await self.http.call("POST", path("runs"), Run, body)
        for piece in pieces:
            run = await self.http.call(
                "POST", path("runs", run.id, "items"), Run, {"items": piece, "offset": run.total}
            )
        return run

    async def _resume(self, run_id: str, **wanted: object) -> Run:
        return await self.http.call("POST", path("runs", run_id, "resume"), Run, wanted)

    async def _follow(self, run_id: str, on_progress: Progress | None) -> Run:
        seen, pause = 0, _FIRST_POLL
        while True:
            run = await self.http.call("GET", path("runs", run_id), Run)
            new = await self._grades_from(run_id, seen) if on_progress and run.finished > seen else []
            seen += len(new)
            if on_progress:
                on_progress(run, new)
            if len(new) == MAX_PAGE:
                continue
            if run.status != "running":
                return run
            await asyncio.sleep(pause)
            pause = min(1.5 * pause, _SLOWEST_POLL)

    async def _grades_from(self, run_id: str, position: int) -> list[Grade]:
        url = path("runs", run_id, "grades")
        return (await self.http.call("GET", url, Page[Grade], cursor=position, limit=MAX_PAGE)).data


def _pieces(items: Items) -> Iterator[list[Mapping[str, Any]]]:
    """At least one, and each small enough for a request."""
    piece: list[Mapping[str, Any]] = []
    size = 0
    for item in items:
        fields = item.model_dump(exclude_defaults=True) if isinstance(item, Item) else item
        length = len(as_json(fields))
        if piece and (len(piece) == _PIECE_ITEMS or size + length > _PIECE_BYTES):
            yield piece
            piece, size = [], 0
        piece.append(fields)
        size += length
    yield piece
