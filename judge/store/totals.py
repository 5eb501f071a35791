"""Counts over the whole database, read from indexes alone."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import func, select
from sqlmodel import Session, col

from judge.store.tables.grading import GradeRow
from judge.store.tables.reviewing import ReviewRow


def of_grades(session: Session) -> Sequence[Any]:
    """Rows of rubric, judge, status, count and known cost."""
    kinds = col(GradeRow.rubric), col(GradeRow.judge), col(GradeRow.status)
    query = select(*kinds, func.count(), func.sum(GradeRow.cost_usd)).group_by(*kinds)
    return session.connection().execute(query).all()


def of_reviews(session: Session) -> Sequence[Any]:
    """Rows of rubric and count."""
    return session.connection().execute(select(col(ReviewRow.rubric), func.count()).group_by(ReviewRow.rubric)).all()
