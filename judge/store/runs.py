"""Runs and their items. These rows alone say what is left to do: the queue can always be rebuilt from them."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from sqlalchemy import ColumnElement, bindparam
from sqlmodel import Session, col, select, update

from judge.core.base import now
from judge.core.errors import NotFound, Problem
from judge.core.run import Run
from judge.store.database import insert_new
from judge.store.tables.grading import ItemRow, TextRow
from judge.store.tables.reviewing import ReviewRow
from judge.store.tables.runs import RunItemRow, RunRow

_INTERRUPTED = Problem(code="interrupted", message="The process that was grading this run has ended.")


class Entry(NamedTuple):
    position: int
    item: int
    state: str
    grade_id: str | None = None
    reused: bool = False


_COLUMNS = [getattr(RunItemRow, name) for name in Entry._fields]
_SETTLE = update(RunItemRow).where(col(RunItemRow.run) == bindparam("of"), col(RunItemRow.position) == bindparam("at"))


def get(session: Session, run_id: str, *, lock: bool = False) -> RunRow:
    """With `lock`, changes to the row are saved on commit, and other writers of this run wait until then."""
    query = select(RunRow).where(RunRow.id == run_id)
    if row := session.exec(query.with_for_update(key_share=True) if lock else query).first():
        return row
    raise NotFound(f"There is no run {run_id!r}.", code="unknown_run")


def page(session: Session, rubric: str | None, *, before: int | None, limit: int) -> Sequence[RunRow]:
    query = select(RunRow).order_by(col(RunRow.number).desc()).limit(limit)
    if rubric:
        query = query.where(RunRow.rubric == rubric)
    return session.exec(query if before is None else query.where(RunRow.number < before)).all()


def for_workers(session: Session) -> Sequence[RunRow]:
    return session.exec(select(RunRow).where(RunRow.status == "running", col(RunRow.attended_until).is_(None))).all()


def as_run(row: RunRow) -> Run:
    fields = row.model_dump() | {"rubric_version": row.version}
    fields["reason"] = row.reason and Problem.model_validate_json(row.reason)
    if row.status == "running" and row.attended_until and row.attended_until < now():
        fields |= {"status": "paused", "reason": _INTERRUPTED}
    return Run.model_validate(fields)


def pause(row: RunRow, reason: Problem = _INTERRUPTED) -> None:
    if row.status == "running":
        row.status, row.reason = "paused", reason.model_dump_json()


def append(session: Session, row: RunRow, items: Sequence[int]) -> None:
    rows = [
        {"run": row.id, **Entry(position, item, "pending")._asdict()} for position, item in enumerate(items, row.total)
    ]
    insert_new(session, RunItemRow, rows)
    row.total += len(items)


def entries(session: Session, run_id: str, start: int, stop: int) -> list[Entry]:
    return _where(session, run_id, col(RunItemRow.position).between(start, stop - 1))


def pending(session: Session, run_id: str, start: int, limit: int) -> list[Entry]:
    waiting = col(RunItemRow.state) == "pending"
    return _where(session, run_id, waiting, col(RunItemRow.position) >= start, limit=limit)


def unfinished_chunks(session: Session, row: RunRow, limit: int) -> list[int]:
    """Where each of the first chunks with a pending item starts."""
    starts: list[int] = []
    while len(starts) < limit and (first := pending(session, row.id, starts[-1] + row.chunk_size if starts else 0, 1)):
        starts.append(first[0].position // row.chunk_size * row.chunk_size)
    return starts


def still_pending(session: Session, run_id: str, positions: Collection[int]) -> set[int]:
    found = _where(session, run_id, col(RunItemRow.position).in_(positions))
    return {entry.position for entry in found if entry.state == "pending"}


def settle(session: Session, row: RunRow, settled: Sequence[Entry]) -> None:
    changes = [
        {"of": row.id, "at": each.position, "state": each.state, "grade_id": each.grade_id, "reused": each.reused}
        for each in settled
    ]
    if changes:
        session.connection().execute(_SETTLE, changes)
    row.graded += sum(each.state == "graded" for each in settled)
    row.errors += sum(each.state == "error" for each in settled)


def labelled_items(session: Session, rubric: str) -> list[int]:
    """Those with a review under any wording, and with text to grade."""
    reviewed = select(ReviewRow.item).where(ReviewRow.rubric == rubric)
    query = select(ItemRow.number).join(TextRow, col(TextRow.hash) == ItemRow.text_hash)
    return sorted(session.exec(query.where(col(ItemRow.number).in_(reviewed))))


def reopen_errors(session: Session, row: RunRow) -> None:
    failed = update(RunItemRow).where(col(RunItemRow.run) == row.id, col(RunItemRow.state) == "error")
    session.connection().execute(failed.values(state="pending"))
    row.errors = 0


def _where(session: Session, run_id: str, *conditions: ColumnElement[bool], limit: int | None = None) -> list[Entry]:
    query = select(*_COLUMNS).where(RunItemRow.run == run_id, *conditions).order_by(RunItemRow.position).limit(limit)
    return [Entry(*row) for row in session.connection().execute(query)]
