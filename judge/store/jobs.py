"""Jobs. One whose hold has run out was left by a process that died, or that could not write."""

from datetime import timedelta

from sqlalchemy import ColumnElement
from sqlmodel import Session, col, select

from judge.core.base import now
from judge.core.errors import Problem
from judge.core.job import Job
from judge.store.tables.refinement import JobRow

HOLD = timedelta(seconds=60)
INTERRUPTED = Problem(code="interrupted", message="The process that ran this job stopped. Start it again.")


def save(session: Session, job: Job, request: str) -> None:
    """Saving a running job renews its hold."""
    row = session.exec(select(JobRow).where(JobRow.id == job.id)).first()
    row = row or JobRow(id=job.id, rubric=job.rubric, request=request, body="")
    row.body, row.held_until = job.model_dump_json(), now() + HOLD if job.status == "running" else None
    session.add(row)


def find(session: Session, rubric: str, job_id: str) -> Job | None:
    return next(map(_job, _rows(session, rubric, col(JobRow.id) == job_id)), None)


def running(session: Session, rubric: str) -> tuple[Job, str] | None:
    """The job and its request."""
    return next(((_job(row), row.request) for row in _rows(session, rubric, col(JobRow.held_until) > now())), None)


def lapsed(session: Session, rubric: str) -> list[tuple[Job, str]]:
    """The jobs whose hold has run out, as failed, with their requests."""
    return [(_job(row), row.request) for row in _rows(session, rubric, col(JobRow.held_until) <= now())]


def of_rubric(session: Session, rubric: str) -> list[Job]:
    """Newest first."""
    return [_job(row) for row in _rows(session, rubric)]


def _rows(session: Session, rubric: str, *conditions: ColumnElement[bool]) -> list[JobRow]:
    query = select(JobRow).where(JobRow.rubric == rubric, *conditions)
    return list(session.exec(query.order_by(col(JobRow.number).desc())))


def _job(row: JobRow) -> Job:
    job = Job.model_validate_json(row.body)
    if row.held_until and row.held_until <= now():
        job.status, job.error = "failed", INTERRUPTED
    return job
