"""Calibration: a map from judge signals to what a reviewer would say, with its held-out evidence."""

from pydantic import Field

from judge.core.base import Moment, Value, new_id, now


class Calibration(Value):
    id: str = Field(default_factory=new_id)
    rubric: str
    rubric_version: str
    judge: str
    better: bool
    """Whether it beat what was being served, on held-out labels."""
    reason: str
    """Why, in a plain sentence."""
    active: bool = False
    created_at: Moment = Field(default_factory=now)
