"""Grade: the judge's answer for each criterion, or why there is none, with every attempt and its cost."""

from typing import Literal

from pydantic import Field

from judge.core.base import Given, Moment, Name, Probability, Value, new_id, now
from judge.core.check import CheckResult
from judge.core.errors import Problem
from judge.core.item import ItemFacts, ItemText
from judge.core.scale import Level, Score

Status = Literal["graded", "needs_review", "error"]
CrossModel = Literal["other_family", "same_family", "unknown"]


class Signal(Value):
    """What one judge said about one criterion."""

    score: Score | None = None
    expected: float | None = None
    """The probability-weighted score, or the plain score as a number. Null for categories."""
    probabilities: dict[str, float] | None = None


class Calibrated(Value):
    """What a reviewer would probably say."""

    score: float | str
    """The expected human score, or the likeliest category."""
    pass_probability: float | None = None
    probabilities: dict[str, float] = {}
    defers_to: Literal["judge", "person"] | None = None
    """Set where the calibration may not decide: the judge's verdict stands, or a person is needed."""


class CriterionGrade(Signal):
    reason: str | None = None
    method: Literal["token_probabilities", "samples", "plain", "panel", "imported"] | None = None
    unscored: Literal["not_applicable", "missing_field", "check_failed", "error"] | None = None
    """Why `score` is null."""
    members: dict[str, Signal] | None = None
    """Each panel member's own answer."""
    split: bool = False
    """The panel has no majority for a verdict."""
    order_flipped: bool = False
    """A pair's verdict changed with the order, so it is a tie."""
    calibrated: Calibrated | None = None
    unsure: bool = False
    """The rubric's `min_agreement` has not been shown for an answer like this one, so a person is needed."""
    person: Level | None = None
    """The reviewers' answer, where they have given one."""


class Attempt(Value):
    """One call to a model."""

    model: str
    error: Problem | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    cached_tokens: int | None = None
    """Input tokens that the provider served from its prompt cache."""
    latency_ms: float | None = None
    cost_usd: float | None = None
    dropped: list[str] = []
    """Parameters left out because the model rejects them."""


class Grade(Value):
    id: str = Field(default_factory=new_id)
    item_id: str
    content_hash: str | None = None
    """Tells apart items that share an id."""
    rubric: str
    rubric_version: str
    judge: str
    """The model or panel that really answered; "checks" where none was asked."""
    status: Status = "graded"
    passed: bool | None = None
    score: float | None = None
    """The weighted mean of the judge's own expected scores, from 0 to 1."""
    decided_by: Literal["person", "calibration", "judge", "checks"] | None = None
    criteria: dict[str, CriterionGrade] = {}
    cross_model: CrossModel = "unknown"
    checks: list[CheckResult] = []
    attempts: list[Attempt] = []
    error: Problem | None = None
    cached: bool = False
    cost_usd: float | None = None
    calibration: str | None = None
    """The id of the calibration applied."""
    language: str | None = None
    created_at: Moment = Field(default_factory=now)


class ImportedScore(ItemText, ItemFacts):
    """One score from a judge that ran elsewhere."""

    item_id: Name
    content_hash: Name | None = None
    """Needed only where one id names several items."""
    judge: Name
    criterion: Name
    score: Score | None
    """Null where that judge gave no readable answer."""
    probabilities: dict[str, Probability] | None = None
    reason: str | None = None


class GradeOptions(Given):
    """How one request wants its items graded."""

    rubric_version: Name | None = None
    judge: Name | None = None
    """One of the configured models, to pin the judge."""
    also_written_by: list[Name] = Field([], max_length=20)
    """Other models in a comparison. None of them may judge, so that all sides get the same judge."""
    calibrated: bool = True
    """False decides on the judge's own scores alone, so that the result changes only with the rubric or judge."""
