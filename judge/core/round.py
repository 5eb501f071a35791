"""Round: a frozen probability sample of graded items, for people to review."""

from datetime import date

from judge.core.base import Moment, Value
from judge.core.item import Source


class Draw(Value):
    item_id: str
    content_hash: str | None = None
    probability: float
    """The item's chance of being drawn."""
    stratum: int = 0
    """Items of one language share a number."""
    round_id: str | None = None


class Forecast(Value):
    """What the judge led us to expect of one figure, on a scale from 0 to 1."""

    mean: float
    """Over the whole frame."""
    drawn: list[float]


class Design(Value):
    """What was known of the population at the draw, so that estimates need not read it again.

    It gives away the judge's opinion of each item, so it is never sent to a reviewer.
    """

    frame: int = 0
    """How many items were looked at: the population, or a simple random sample of it."""
    drawn: list[str] = []
    """A fingerprint of each drawn item's id and content. The other lists of drawn items follow this order."""
    forecasts: dict[str, dict[str, Forecast]] = {}
    """By criterion, then by figure: `mean`, `pass_rate` or a category."""
    trait_shares: list[float] = []
    """The share of the frame that has each common trait: a language, a producing model, a tag or a kind of grade."""
    traits: list[list[int]] = []
    """The traits of each drawn item, as positions in `trait_shares`."""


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


def week_of(day: date) -> str:
    """The ISO week, such as 2027-W01."""
    return day.strftime("%G-W%V")
