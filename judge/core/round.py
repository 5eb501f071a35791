"""Round: a frozen probability sample of graded items, for people to review."""

from judge.core.base import Moment, Value
from judge.core.item import Source


class Draw(Value):
    item_id: str
    content_hash: str | None = None
    probability: float
    """The item's chance of being drawn."""
    stratum: int = 0
    round_id: str | None = None


class Design(Value):
    """What was known of the population at the draw, so that estimates need not read it again."""


class Round(Value):
    id: str
    name: str
    rubric: str
    rubric_version: str
    source: Source
    population: int
    """How many items it was drawn from."""
    items: list[Draw]
    """In review order."""
    design: Design
    opened_at: Moment
    closed_at: Moment | None = None
