"""Trial: a candidate version of a rubric, and the evidence on whether it beats the active one. No item text."""

from typing import Literal

from pydantic import Field

from judge.core.base import Given, Moment, Value, new_id, now
from judge.core.calibration import Calibration
from judge.core.estimate import Estimate
from judge.core.plan import Budget, Plan
from judge.core.rubric import Example, Rubric
from judge.core.scale import Level


class Candidate(Value):
    rubric: Rubric
    """Another judge model is a version too: one whose `judge` differs."""
    origin: Literal["proposal", "person", "judge"]
    summary: str
    built_from: list[str] = []
    """The groups whose labels shaped it. They are never evidence."""
    picked_from: int = 1
    """How many judges were ranked before this one was tried. Each takes a share of its error budget."""


class Rewording(Value):
    """A suggestion to the owner. What reviewers read is never changed for them."""

    criterion: str
    reason: str
    suggestion: str | None = None


class Proposal(Value):
    candidates: list[Candidate]
    rewordings: list[Rewording] = []
    notes: list[str] = []
    """What was tried and left out, and why."""
    plan: Plan
    budget_each: Budget
    """What each candidate's first look may spend, so that together they keep to the plan."""


class Answers(Value):
    """One criterion of one item. Each side is a single number, or for categories a share for each."""

    human: list[float]
    active: list[float]
    candidate: list[float]


class Evidence(Value):
    item_id: str
    content_hash: str
    group: str
    weight: float
    criteria: dict[str, Answers]


class Look(Value):
    items: int
    error_rate: float
    z: float
    needed: float
    """The z that would have recommended the candidate."""
    at: Moment = Field(default_factory=now)


class Change(Value):
    """An item on which only one side, once calibrated, gives the reviewers' verdict."""

    item_id: str
    content_hash: str
    criterion: str
    human: Level
    """The nearest level to the reviewers' mean, as `active` and `candidate` are to each side's calibrated score."""
    active: Level
    candidate: Level


class Comparison(Value):
    """Correlations with the reviewers."""

    active: Estimate
    candidate: Estimate
    gain: Estimate


class Trial(Value):
    id: str = Field(default_factory=new_id)
    active_version: str
    candidate: Candidate
    criteria: dict[str, float]
    """Those that both versions ask on one scale, with their weights."""
    reworded: list[str] = []
    """Criteria that reviewers would see changed. Before promotion, a person must confirm that old reviews apply."""
    excluded_groups: list[str]
    """All that either side was built from."""
    error_rate: float
    """This candidate's share of the chance of a false recommendation."""
    status: Literal["open", "recommended", "rejected", "promoted", "withdrawn"] = "open"
    """A person sets the last two."""
    summary: str
    overall: Comparison | None = None
    by_criterion: dict[str, Comparison] = {}
    fixed: list[Change] = []
    broken: list[Change] = []
    unscored: list[str] = []
    """Content hashes of the items that the active version could grade and the candidate could not."""
    looks: list[Look] = []
    evidence: list[Evidence] = []
    opened_at: Moment = Field(default_factory=now)


class TrialDetail(Value):
    """All that a person needs to decide. It is put together when asked for, and never stored."""

    trial: Trial
    difference: str
    """From the version that it was tried against to the candidate, as a unified diff of their YAML."""
    examples: list[Example]
    """The candidate's, with the text of the items that they point to."""


class NewPromotion(Given):
    force: bool = False
    """Promote a candidate that its trial has not recommended. The record says so."""
    reviews_still_apply: bool | None = None
    """Needed where the trial lists `reworded` criteria: whether the earlier reviews hold for the new wording."""


class Promotion(Value):
    """A promotion, or its undoing."""

    rubric: Rubric
    """The version that is now active. Examples that point to stored items carry no text."""
    calibrations: list[Calibration]
    """Those that it is served with."""
    summary: str


class Contender(Value):
    name: str
    models: list[str]
    """Several make a panel."""
    agreement: Estimate
    """The share of the variation in reviews that its calibrated scores explain, on held-out labels."""
    behind_best: Estimate | None = None
    detectably_worse: bool = False
    unscored: int = 0
    cost_usd: float | None = None
    """For one grade."""


class Ranking(Value):
    contenders: list[Contender]
    """Best first."""
    choice: str | None
    """The cheapest that is not detectably worse than the best."""
    summary: str
