"""The answers to requests that carried an Idempotency-Key."""

from datetime import datetime, timedelta

from sqlmodel import Session, col, delete, select, update

from judge.core.base import now
from judge.store.tables.operations import AnswerRow


def claim(session: Session, claim_id: str, request: str, lease: timedelta) -> AnswerRow | None:
    """The earlier claim, or None if this one was granted."""
    expired = select(AnswerRow.id).where(AnswerRow.expires_at < now()).with_for_update(skip_locked=True)
    session.exec(delete(AnswerRow).where(col(AnswerRow.id).in_(expired)))
    if (earlier := session.get(AnswerRow, claim_id)) is None:
        session.add(AnswerRow(id=claim_id, request=request, expires_at=now() + lease))
    return earlier


def renew(session: Session, claim_id: str, until: datetime) -> None:
    unfinished = (col(AnswerRow.id) == claim_id) & col(AnswerRow.status).is_(None)
    session.exec(update(AnswerRow).where(unfinished).values(expires_at=until))


def finish(
    session: Session, claim_id: str, status: int, content_type: str | None, body: bytes | None, until: datetime
) -> None:
    answer = {"status": status, "content_type": content_type, "body": body, "expires_at": until}
    session.exec(update(AnswerRow).where(col(AnswerRow.id) == claim_id).values(answer))


def release(session: Session, claim_id: str) -> None:
    session.exec(delete(AnswerRow).where(col(AnswerRow.id) == claim_id, col(AnswerRow.status).is_(None)))


def forget_bodies(session: Session) -> None:
    """The claims stay, so a repeat still does nothing."""
    session.exec(update(AnswerRow).where(col(AnswerRow.body).is_not(None)).values(body=None))
