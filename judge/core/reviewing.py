"""What owners and callers see of reviewing: progress, conflicts, flags and returned spreadsheets."""

from pydantic import Field

from judge.core.base import Given, Moment, Name, Value
from judge.core.item import ItemText
from judge.core.review import Review
from judge.core.scale import Level


class ReviewerProgress(Value):
    name: str
    answered: int
    """Items, skipped ones included."""
    skipped: int
    seconds_per_item: float | None
    """The median."""


class RoundProgress(Value):
    round_id: str
    name: str
    items: int
    reviewed: int
    """Items that someone has answered in full, blind."""
    reviewed_twice: int
    conflicts: int
    """Items on which the reviewers differ."""
    without_text: int
    """Items that cannot be shown, because their text was erased or never given."""
    unrouted: int
    """Waiting items that fit no invited reviewer's tags and languages."""
    unclear: dict[str, int]
    """How often "rubric unclear" was answered, by criterion."""
    reviewers: list[ReviewerProgress]
    seconds_per_item: float | None
    minutes_spent: float
    minutes_left: float | None
    """For one review of each waiting item, at the pace so far."""


class ReviewConflict(Value):
    """One criterion of one item on which reviewers differ and no owner has had the last word."""

    item_id: str
    content_hash: str
    criterion: str
    item: ItemText | None
    reviews: list[Review]
    """Each reviewer's latest."""
    standing: Level | None
    """The majority's answer, if there is one."""


class Settlement(Given):
    item_id: Name
    content_hash: Name | None = None
    criterion: Name
    score: Level
    critique: str | None = Field(None, max_length=20_000)


class NewFlag(Given):
    item_id: Name
    content_hash: Name | None = None
    """Needed only where one id names several items."""
    note: str | None = Field(None, max_length=2000)
    """For owners. Reviewers never see it."""


class Flag(Value):
    """A caller's request that a person look at an output."""

    item_id: str
    content_hash: str
    note: str | None
    flagged_by: str
    created_at: Moment
    answered: bool = False


class ReturnedSheet(Value):
    round_id: str
    round_name: str
    reviewer: str
    items: int
    rows: int
    """Answers stored. Those already on record are not stored again."""
    left_out: int
    """Of those, how many do not count in the round: it had closed, or the judge's answer had been shown."""
