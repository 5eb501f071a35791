"""Calibration: a map from judge signals to what a reviewer would say, with its held-out evidence."""

from typing import Literal

from pydantic import Field

from judge.core.base import Moment, Value, new_id, now
from judge.core.estimate import Estimate


class Curve(Value):
    """What one signal adds to an item's hidden quality: straight lines between points. A missing signal adds 0."""

    criterion: str
    member: str | None = None
    """A panel member, or null for the grade's own expected score."""
    scores: list[float]
    effects: list[float]


class OrderedMap(Value):
    """For ordinal, yes/no and pair criteria: P(level k or lower) = logistic(cuts[k] - the sum of the curves)."""

    curves: list[Curve]
    cuts: list[float]


class CategoryMap(Value):
    """For categories: a softmax of the judges' own probabilities."""

    members: list[str | None]
    trust: list[float]
    """The weight of each member's probabilities, then that of the logarithm of their mean."""
    base: list[float]
    confusions: list[list[float]]
    """How far the judge's category (row) speaks for each of the reviewers' (column)."""


class Evidence(Value):
    """What a map was fitted on, and how it did on labels that it had not seen."""

    items: int
    sampled: int
    """Reviews given in a round. Only these speak for all outputs."""
    other_human: int
    """Imported, hand-picked and flagged reviews."""
    model_labelled: int
    error: Estimate
    """The held-out ranked probability score, or for categories the Brier score. 0 is perfect."""
    raw_error: Estimate
    constant_error: Estimate
    """Of always giving the labels' base rates."""
    decided: Estimate
    """The share of items at or above the threshold."""
    agreement: Estimate
    """With a reviewer, on those items."""


class CriterionCalibration(Value):
    """One criterion in one language."""

    criterion: str
    language: str | None
    map: OrderedMap | CategoryMap
    corrects: bool = True
    """False where the raw judge did as well: its scores stand, and the map only says how sure they are."""
    lowest_covered: float | None = None
    """The lowest judge score among the labels. A failing score below it is never overturned."""
    one_sided: Literal["passes", "fails"] | None = None
    """Set where the map would give every judge score the same verdict."""
    threshold: float | None = None
    """The least confidence at which the wanted agreement was shown. Null: it was shown nowhere."""
    evidence: Evidence | None = None
    labels_hash: str = ""
    """Names the labels that it was last fitted on or tested against."""
    reason: str = ""


class Calibration(Value):
    id: str = Field(default_factory=new_id)
    rubric: str
    rubric_version: str
    judge: str
    better: bool
    """Whether it should replace what was being served, by its error on held-out labels."""
    reason: str
    """Why, in a plain sentence."""
    active: bool = False
    created_at: Moment = Field(default_factory=now)
    maps: list[CriterionCalibration] = []
    fitted_groups: list[str] = []
    """Short hashes of the groups that it was fitted on, so that it is never tested on them."""

    @property
    def summary(self) -> str:
        return f"The new calibration of {self.judge} is {'active' if self.active else 'not used'}. {self.reason}"
