"""The answers to requests that carried an Idempotency-Key."""

from datetime import datetime, timedelta

from sqlmodel import Session, col, delete, select, update

from judge.core.base import now
from judge.store.tables.operations import AnswerRow

_ABANDONED_AFTER = timedelta(hours=1)


def claim(
    session: Session, claim_id: str, request: str, lease: timedelta, lapsed: datetime | None = None
) -> AnswerRow | None:
    """The earlier claim, or None if this one was granted. An unfinished one that still ends at `lapsed` gives way."""
    expires_at = col(AnswerRow.expires_at)
    is_over = col(AnswerRow.status).is_not(None) | (expires_at < now() - _ABANDONED_AFTER)
    if lapsed:
        is_over |= (col(AnswerRow.id) == claim_id) & (expires_at == lapsed)
    expired = select(AnswerRow.id).where(expires_at < now(), is_over).with_for_update(skip_locked=True)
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
