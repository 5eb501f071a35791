"""Suite runs, each kept whole."""

from sqlmodel import Session, col, select

from judge.core.suite_run import SuiteRun
from judge.store.database import insert_new
from judge.store.tables.suites import SuiteRunRow


def add(session: Session, run: SuiteRun) -> None:
    """An id that is already stored keeps its first content."""
    insert_new(session, SuiteRunRow, [{"id": run.id, "suite": run.suite, "body": run.model_dump_json()}])


def find(session: Session, run_id: str) -> SuiteRun | None:
    body = session.exec(select(SuiteRunRow.body).where(SuiteRunRow.id == run_id)).first()
    return SuiteRun.model_validate_json(body) if body else None


def latest(session: Session, suite: str, limit: int) -> list[SuiteRun]:
    """Oldest first."""
    query = select(SuiteRunRow.body).where(SuiteRunRow.suite == suite).order_by(col(SuiteRunRow.number).desc())
    return [SuiteRun.model_validate_json(body) for body in reversed(session.exec(query.limit(limit)).all())]
