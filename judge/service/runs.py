"""Starting, stopping and resuming runs."""

import asyncio
from collections.abc import Sequence

from sqlmodel import Session

from judge.core.base import new_id, now
from judge.core.cost import CostEstimate
from judge.core.errors import BadInput, Conflict
from judge.core.grade import GradeOptions
from judge.core.item import Item
from judge.core.rubric import Rubric
from judge.core.run import Resumption, Run, RunOptions
from judge.service.attending import LEASE, attend
from judge.service.grading import prepare
from judge.service.rubrics import served, served_for_grading
from judge.service.run_results import price_needed
from judge.service.workspace import Workspace
from judge.store import items, runs, workers
from judge.store.tables.runs import RunRow

_SMALLEST_CHUNK = 32
_ITEMS_PRICED = 200
"""A cap is refused if a judge of the first items has no price. One that is met only later pauses the run."""


async def start_run(
    workspace: Workspace, rubric: str | Rubric, given: Sequence[Item], options: RunOptions, *, start: bool = True
) -> Run:
    """With `start` false the run stays open for `add_items`, until `resume` starts it."""
    pinned = (await served_for_grading(workspace, rubric, options.rubric_version)).rubric

    def store() -> RunRow:
        row = _new_row(workspace, pinned, options)
        prepared = _prepared(pinned, given, 0)
        _check_prices(workspace, row, prepared)
        with workspace.db.write() as session:
            return _create(workspace, session, row, items.put(session, pinned.name, prepared), start=start)

    return _set_going(workspace, await asyncio.to_thread(store))


async def start_run_of_stored(workspace: Workspace, rubric: str, numbers: Sequence[int], options: RunOptions) -> Run:
    """Grade items that are already stored, by row number. Rounds gain nothing from it, since no item is added."""

    def store() -> RunRow:
        row = _new_row(workspace, served(workspace, rubric, options.rubric_version).rubric, options)
        _check_prices(workspace, row, _stored_items(workspace, numbers[:_ITEMS_PRICED]))
        with workspace.db.write() as session:
            return _create(workspace, session, row, numbers, start=True)

    return _set_going(workspace, await asyncio.to_thread(store))


async def regrade(workspace: Workspace, rubric: str, options: RunOptions) -> Run:
    """Grade the labelled items again, so that another version or judge can be compared with people."""

    def labelled() -> list[int]:
        served(workspace, rubric)
        with workspace.db.read() as session:
            return runs.labelled_items(session, rubric)

    if not (numbers := await asyncio.to_thread(labelled)):
        raise Conflict(f"No item of {rubric!r} has both a review and its text, so there is nothing to grade again.")
    return await start_run_of_stored(workspace, rubric, numbers, options)


def add_items(workspace: Workspace, run_id: str, given: Sequence[Item], offset: int | None) -> Run:
    """`offset` is how many items went before, which makes it harmless to send a piece twice."""
    with workspace.db.read() as session:
        row = runs.get(session, run_id)
    prepared = _prepared(served(workspace, row.rubric, row.version).rubric, given, row.total)
    _check_prices(workspace, row, prepared)
    with workspace.db.write() as session:
        row = runs.get(session, run_id, lock=True)
        if row.status != "open":
            raise Conflict(f"This run is {row.status}, and takes no more items. Start another.")
        numbers = items.put(session, row.rubric, prepared)
        if offset in (None, row.total):
            runs.append(session, row, numbers)
        elif numbers != [entry.item for entry in runs.entries(session, run_id, offset, offset + len(numbers))]:
            raise Conflict(f"This run has {row.total} items, so the next piece needs that offset.")
    return runs.as_run(row)


async def resume(workspace: Workspace, run_id: str, wanted: Resumption) -> Run:
    """Start an open run, or go on with one that has stopped."""

    def store() -> RunRow | Run:
        with workspace.db.write() as session:
            row = runs.get(session, run_id, lock=True)
            row.max_usd = wanted.max_usd or row.max_usd
            # After a restore, or with the server stopped, a run can be waiting for workers when there are none.
            in_hand = row.attended_until or workers.beats(session)
            if (run := runs.as_run(row)).status == "running" and in_hand:
                if wanted.retry_errors:
                    raise Conflict("This run is still going. Retry its errors once it has ended.")
                return run
            if wanted.retry_errors:
                runs.reopen_errors(session, row)
            _begin(workspace, row)
            if row.status == "running" and row.max_usd and row.spent_usd >= row.max_usd:
                raise Conflict(
                    f"This run has spent ${row.spent_usd:.4g} of its cap of ${row.max_usd:g}. Give a higher cap.",
                    code="spending_cap",
                )
        return row

    def check_prices() -> None:
        with workspace.db.read() as session:
            row = runs.get(session, run_id)
            numbers = [entry.item for entry in runs.pending(session, run_id, 0, _ITEMS_PRICED)]
        row.max_usd = wanted.max_usd or row.max_usd
        _check_prices(workspace, row, _stored_items(workspace, numbers))

    await asyncio.to_thread(check_prices)
    stored = await asyncio.to_thread(store)
    return stored if isinstance(stored, Run) else _set_going(workspace, stored)


def cancel(workspace: Workspace, run_id: str) -> Run:
    """Calls that are under way are still stored."""
    with workspace.db.write() as session:
        row = runs.get(session, run_id, lock=True)
        if row.status != "done":
            row.status, row.reason = "cancelled", None
    return runs.as_run(row)


async def estimate(
    workspace: Workspace, rubric: str | Rubric, given: Sequence[Item], options: GradeOptions
) -> CostEstimate:
    pinned = (await served_for_grading(workspace, rubric, options.rubric_version)).rubric
    return await asyncio.to_thread(
        lambda: workspace.bench.estimate(pinned, _prepared(pinned, given, 0), pinned=options.judge)
    )


def _new_row(workspace: Workspace, rubric: Rubric, options: RunOptions) -> RunRow:
    workspace.bench.validate(rubric, options.judge)
    return RunRow(
        id=new_id(),
        rubric=rubric.name,
        version=rubric.version,
        options=options.model_dump_json(include=set(GradeOptions.model_fields), exclude_defaults=True),
        status="open",
        chunk_size=max(_SMALLEST_CHUNK, 2 * workspace.settings.concurrency),
        max_usd=options.max_usd,
    )


def _create(workspace: Workspace, session: Session, row: RunRow, numbers: Sequence[int], *, start: bool) -> RunRow:
    session.add(row)
    session.flush()
    runs.append(session, row, numbers)
    if start:
        _begin(workspace, row)
    return row


def _begin(workspace: Workspace, row: RunRow) -> None:
    row.status, row.reason = "running" if row.graded + row.errors < row.total else "done", None
    row.attended_until = None if workspace.runs.wake_worker else now() + LEASE


def _set_going(workspace: Workspace, row: RunRow) -> Run:
    if row.status == "running" and row.attended_until:
        attend(workspace, row.id)
    elif workspace.runs.wake_worker:
        workspace.runs.wake_worker.set()
    return runs.as_run(row)


def _prepared(rubric: Rubric, given: Sequence[Item], before: int) -> list[Item]:
    prepared: list[Item] = []
    try:
        prepared.extend(prepare(rubric, item) for item in given)
    except BadInput as misfit:
        raise BadInput(f"Item {before + len(prepared) + 1}: {misfit}") from None
    return prepared


def _stored_items(workspace: Workspace, numbers: Sequence[int]) -> list[Item]:
    with workspace.db.read() as session:
        return list(items.with_text(session, numbers).values())


def _check_prices(workspace: Workspace, row: RunRow, some: Sequence[Item]) -> None:
    if row.max_usd is not None:
        rubric = served(workspace, row.rubric, row.version).rubric
        judge = GradeOptions.model_validate_json(row.options).judge
        if unpriced := workspace.bench.estimate(rubric, some[:_ITEMS_PRICED], pinned=judge).unpriced:
            raise BadInput(price_needed(unpriced), code="unpriced_model")
