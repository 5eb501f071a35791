"""Announcements. Each event has one at most, so they also record which steps of a week are done."""

from collections.abc import Collection
from datetime import datetime

from sqlmodel import Session, col, select, update

from judge.core.announcement import Announcement
from judge.core.base import now
from judge.store.database import insert_new
from judge.store.tables.refinement import AnnouncementRow


def add(session: Session, rubric: str, event: str, text: str) -> None:
    row = {"rubric": rubric, "event": event, "text": text, "created_at": now(), "sent": False}
    insert_new(session, AnnouncementRow, [row])


def made(session: Session, rubric: str, event: str) -> bool:
    query = select(AnnouncementRow.number).where(AnnouncementRow.rubric == rubric, AnnouncementRow.event == event)
    return session.exec(query).first() is not None


def of_rubric(session: Session, rubric: str) -> list[Announcement]:
    """Newest first."""
    query = select(AnnouncementRow).where(AnnouncementRow.rubric == rubric).order_by(col(AnnouncementRow.number).desc())
    return [Announcement.model_validate(row, from_attributes=True) for row in session.exec(query)]


def take_unsent(session: Session, rubric: str, since: datetime) -> dict[int, str]:
    """Texts by number, oldest first. They are marked as sent, so that no other process takes them."""
    waiting = update(AnnouncementRow).where(
        col(AnnouncementRow.rubric) == rubric, ~col(AnnouncementRow.sent), col(AnnouncementRow.created_at) >= since
    )
    taken = waiting.values(sent=True).returning(col(AnnouncementRow.number), col(AnnouncementRow.text))
    return dict(sorted((number, text) for number, text in session.connection().execute(taken)))


def put_back(session: Session, numbers: Collection[int]) -> None:
    session.exec(update(AnnouncementRow).where(col(AnnouncementRow.number).in_(numbers)).values(sent=False))
