"""Review: a person's answer on the judge's scale. Reviews are appended, never overwritten."""

from typing import Literal, Self

from pydantic import Field, model_validator

from judge.core.base import Given, Moment, Name, Value
from judge.core.scale import Level, Score

Skip = Literal["not_applicable", "cannot_judge", "rubric_unclear"]


class NewReview(Given):
    item_id: Name
    content_hash: Name | None = None
    """Needed only where one id names several items."""
    reviewer: Name | None = None
    """A reviewer's key fixes it."""
    criterion: Name
    score: Score | None = None
    skipped: Skip | None = None
    """Given in place of a score."""
    critique: str | None = Field(None, max_length=20_000)
    by: Literal["human", "model"] = "human"
    blind: bool = True
    """False where the reviewer may have seen the judge's answer."""

    @model_validator(mode="after")
    def _answers_or_skips(self) -> Self:
        if (self.score is None) == (self.skipped is None):
            raise ValueError("give either a score or a reason in `skipped`")
        return self


class Review(Value):
    item_id: str
    content_hash: str | None = None
    reviewer: str
    criterion: str
    score: Level | None = None
    skipped: Skip | None = None
    critique: str | None = None
    by: Literal["human", "model"] = "human"
    blind: bool = True
    settles: bool = False
    """An owner's last word where reviewers conflict. It sets the item's verdict and stays out of agreement."""
    round_id: str | None = None
    """The round in which it counts. Only blind human answers have one."""
    seconds: float | None = None
    """How long the item was on screen."""
    swapped: bool = False
    """A pair was shown with `output_b` first. The score always calls `output` a."""
    created_at: Moment | None = None
