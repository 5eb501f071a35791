from datetime import datetime

from sqlalchemy import Index
from sqlmodel import Field, SQLModel

from judge.store.tables.columns import time_of_writing


class AnswerRow(SQLModel, table=True):
    """What a request with an Idempotency-Key was answered. `status` is null while it is at work."""

    __tablename__ = "idempotent_answers"
    __table_args__ = (Index("idempotent_answers_by_expiry", "expires_at"),)

    # A hash of the caller's key id and the header.
    id: str = Field(primary_key=True)
    request: str
    expires_at: datetime = time_of_writing()
    status: int | None = None
    content_type: str | None = None
    body: bytes | None = None
