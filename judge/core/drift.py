"""Drift: whether the judge, the outputs or the reviewers have changed since the calibration was fitted."""

from typing import Literal

from pydantic import Field

from judge.core.base import Moment, Value, now
from judge.core.estimate import Estimate
from judge.core.grade import Grade
from judge.core.review import Review

Cause = Literal["judge", "outputs", "reviewers"]


class Anchor(Value):
    content_hash: str
    judge: str
    scores: dict[str, tuple[list[float], list[float]]]
    """By criterion, from two separate grades: their difference is the judge's ordinary noise."""


class Anchors(Value):
    """A fixed set of items as the judge first graded them, to be graded again."""

    rubric_version: str
    items: list[Anchor]
    set_at: Moment = Field(default_factory=now)


class Finding(Value):
    cause: Cause
    changed: bool | None
    """None where there is not enough to tell."""
    summary: str
    criterion: str | None = None
    """The criterion with the strongest evidence."""
    shift: Estimate | None = None
    """How far it moved, in levels of that criterion's scale. Null for a change in how closely two sides agree."""
    since: str | None = None
    """The id of the round in which the change most likely began."""


class Drift(Value):
    judge: Finding
    outputs: Finding
    reviewers: Finding
    calibration_holds: bool | None
    """None where no calibration is served, or too few rounds have tested it."""
    action: Literal["none", "refit", "withdraw"] = "none"
    """refit: on the rounds from `baselines["reviewers"]` on. withdraw: until labelled items are graded again."""
    summary: str
    """The announcement, in plain words."""
    baselines: dict[Cause, str] = {}
    """The round from which the next check starts, so that a change is announced once and then is the new normal."""
    checked_at: Moment | None = None

    @property
    def findings(self) -> list[Finding]:
        return [self.judge, self.outputs, self.reviewers]

    @property
    def alarm(self) -> bool:
        """Whether there is anything to announce."""
        return bool(self.judge.changed or self.outputs.changed or self.reviewers.changed or self.reviewers.since)


class Cutoffs(Value):
    """When a judge and its reviewers were last found to have changed. No calibration learns from before then."""

    grades_since: Moment | None = None
    reviews_since: Moment | None = None

    def keeps(self, answer: Grade | Review) -> bool:
        since = self.grades_since if isinstance(answer, Grade) else self.reviews_since
        return not (since and answer.created_at and answer.created_at < since)
