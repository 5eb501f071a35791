"""Which workers are alive."""

from collections.abc import Collection

from sqlmodel import Session, col, delete, select

from judge.store.tables.runs import WorkerRow


def beat(session: Session, worker: str, count: int) -> None:
    session.merge(WorkerRow(id=worker, beats=count))


def beats(session: Session) -> dict[str, int]:
    return dict(session.exec(select(WorkerRow.id, WorkerRow.beats)).all())


def remove(session: Session, workers: Collection[str]) -> None:
    session.connection().execute(delete(WorkerRow).where(col(WorkerRow.id).in_(workers)))
