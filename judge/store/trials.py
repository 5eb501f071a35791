"""Trials, and their candidates' grades."""

from collections.abc import Sequence

from sqlalchemy import func
from sqlmodel import Session, col, select, update

from judge.core.grade import Grade
from judge.core.trial import Trial
from judge.store import grades
from judge.store.database import chunks
from judge.store.tables.grading import GradeRow
from judge.store.tables.refinement import TrialRow


def save(session: Session, trial: Trial) -> None:
    row = session.exec(select(TrialRow).where(TrialRow.id == trial.id)).first()
    row = row or TrialRow(id=trial.id, rubric=trial.candidate.rubric.name, body="")
    row.body = trial.model_dump_json()
    session.add(row)


def find(session: Session, rubric: str, trial_id: str) -> Trial | None:
    body = session.exec(select(TrialRow.body).where(TrialRow.rubric == rubric, TrialRow.id == trial_id)).first()
    return Trial.model_validate_json(body) if body else None


def of_rubric(session: Session, rubric: str) -> list[Trial]:
    """Oldest first."""
    query = select(TrialRow.body).where(TrialRow.rubric == rubric).order_by(col(TrialRow.number))
    return [Trial.model_validate_json(body) for body in session.exec(query)]


def set_grades_aside(session: Session, graded: Sequence[tuple[int, Grade]]) -> None:
    """A candidate's grades are kept as superseded, so that no list, queue or count shows them."""
    rows = [grades.as_row(item, grade) | {"imported": False, "superseded": True} for item, grade in graded]
    grades.insert(session, rows)


def let_grades_stand(session: Session, rubric: str, version: str) -> None:
    """Of each item that has no standing grade under this version, the newest one set aside."""
    newest = (
        select(func.max(GradeRow.number))
        .where(GradeRow.rubric == rubric, GradeRow.version == version)
        .group_by(col(GradeRow.item))
        .having(func.count().filter(~col(GradeRow.superseded)) == 0)
    )
    for some in chunks(list(session.exec(newest))):
        session.exec(update(GradeRow).where(col(GradeRow.number).in_(some)).values(superseded=False))
