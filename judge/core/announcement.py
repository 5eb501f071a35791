"""Announcement: something that the product did by itself. It holds no item text and no key."""

from pydantic import Field

from judge.core.base import Moment, Value, now


class Announcement(Value):
    rubric: str
    text: str
    created_at: Moment = Field(default_factory=now)
