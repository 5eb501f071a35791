"""Key: who is calling, and what they may do."""

import re
from typing import Literal

from pydantic import Field

from judge.core.base import Given, Moment, Name, Value, now

Role = Literal["owner", "caller", "reviewer"]
COOKIE = "judge_key"
"""Where a signed-in browser holds its key."""
SECRET_SHAPE = re.compile(r"cj_[\w-]{43}")
"""What an issued secret looks like, so that none is stored or logged."""


class NewKey(Given):
    name: Name
    """A reviewer's answers are recorded under it."""
    role: Role
    tags: list[Name] = Field([], max_length=50)
    """Route items with one of these tags to this reviewer. Some that are reviewed twice cross tags."""
    languages: list[Name] = Field([], max_length=50)
    """Send this reviewer only items in one of these languages."""


class Key(Value):
    id: str
    name: str
    role: Role
    tags: list[str] = []
    languages: list[str] = []
    created_at: Moment | None = None
    expires_at: Moment | None = None
    revoked_at: Moment | None = None

    @property
    def expired(self) -> bool:
        return self.expires_at is not None and self.expires_at < now()

    @property
    def works(self) -> bool:
        return not (self.revoked_at or self.expired)


class IssuedKey(Key):
    secret: str
    """Shown this once: only its hash is stored."""
    link: str
    """Signs a browser in to the review app."""


class Change(Value):
    """Who changed a rubric, a calibration or a key."""

    actor: str
    action: str
    subject: str
    created_at: Moment
