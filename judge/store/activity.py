"""Cheap signs that a rubric's data has changed."""

from sqlalchemy import func
from sqlmodel import Session, select

from judge.store.tables.grading import GradeRow
from judge.store.tables.reviewing import ReviewRow, RoundRow


def signs(session: Session, rubric: str) -> list[object]:
    """Its last review, its numbers of rounds and of closed rounds, and whether it has any grade."""
    last_review = select(func.max(ReviewRow.number)).where(ReviewRow.rubric == rubric)
    rounds = select(func.count(), func.count(RoundRow.closed_at)).where(RoundRow.rubric == rubric)  # type: ignore[arg-type]
    any_grade = select(GradeRow.rubric).where(GradeRow.rubric == rubric).limit(1)
    return [session.exec(last_review).one(), *session.exec(rounds).one(), session.exec(any_grade).first()]
