"""Job: paid work on a rubric that may take minutes. It is priced first, and outlives the request that starts it."""

from typing import Literal, Self

from pydantic import Field, model_validator

from judge.core.audit import Audit
from judge.core.base import Given, Moment, Name, Value, now
from judge.core.drift import Drift
from judge.core.errors import Problem
from judge.core.plan import Plan
from judge.core.rubric import Rubric
from judge.core.trial import Ranking, Rewording

JobKind = Literal["proposal", "trial", "evidence", "ranking", "audit", "drift", "regrade"]


class NewJob(Given):
    kind: JobKind
    """proposal: draft candidates and put them on trial. trial: put `edit` or `models` on trial. evidence: give the
    open trials the reviews they have not seen. ranking: rank `models`. audit: test the judge for biases. drift: check
    for it now. regrade: grade the reviewed items that lack a usable grade, and refit the calibration."""
    max_calls: int = Field(999, ge=0, le=1_000_000)
    """The most judge calls that it may make, retries aside."""
    edit: Rubric | None = None
    models: list[Name] = Field([], max_length=20)
    """Configured models. On trial, several make a panel. A ranking takes all of them by default."""

    @model_validator(mode="after")
    def _names_what_its_kind_needs(self) -> Self:
        if self.kind == "trial" and bool(self.edit) == bool(self.models):
            raise ValueError("a trial needs either an edited rubric or other models")
        if (self.edit and self.kind != "trial") or (self.models and self.kind not in ("trial", "ranking")):
            raise ValueError("edit is for a trial, and models for a trial or a ranking")
        return self


class JobCost(Plan):
    usd: float | None = None
    """Roughly, with an empty cache. Null if a model has no known price."""

    @property
    def summary(self) -> str:
        if not self.judge_calls and not self.writer_calls:
            return "This calls no model."
        writing = f" and {self.writer_calls} to a writing model" if self.writer_calls else ""
        price = "at an unknown price" if self.usd is None else f"for about ${self.usd:,.2f}"
        if self.usd is not None and self.usd < 0.005:
            price = "for under a cent" if self.usd else "at no charge"
        return f"This makes up to {self.judge_calls:,} judge calls on {self.items:,} items{writing}, {price}."


class Findings(Value):
    """What a job found. It names items by id, so that erasing one leaves none of its text here."""

    summary: str
    notes: list[str] = []
    trials: list[str] = []
    """The ids of those that it opened or took further."""
    rewordings: list[Rewording] = []
    ranking: Ranking | None = None
    audits: list[Audit] = []
    drift: Drift | None = None


class Job(Value):
    id: str
    rubric: str
    kind: JobKind | Literal["weekly"]
    status: Literal["running", "done", "failed"] = "running"
    judge_calls: int = 0
    """Made so far, retries included."""
    cost_usd: float | None = 0.0
    """Of those calls. Null if a price is unknown."""
    findings: Findings | None = None
    error: Problem | None = None
    started_at: Moment = Field(default_factory=now)
