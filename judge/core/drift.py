"""Drift: whether the judge, the outputs or the reviewers have changed since the calibration was fitted."""

from typing import Literal

from judge.core.base import Moment, Value
from judge.core.estimate import Estimate

Cause = Literal["judge", "outputs", "reviewers"]


class Finding(Value):
    cause: Cause
    changed: bool | None
    """None where there is not enough to tell."""
    summary: str
    criterion: str | None = None
    """The criterion with the strongest evidence."""
    shift: Estimate | None = None
    """How far it moved, in levels of that criterion's scale."""
    since: str | None = None
    """The id of the round in which the change most likely began."""


class Drift(Value):
    judge: Finding
    outputs: Finding
    reviewers: Finding
    calibration_holds: bool | None
    """None where no calibration is served, or no round has tested it yet."""
    action: Literal["none", "refit", "withdraw"] = "none"
    """What to do with a calibration that no longer holds."""
    summary: str
    """The announcement, in plain words."""
    checked_at: Moment | None = None

    @property
    def findings(self) -> list[Finding]:
        return [self.judge, self.outputs, self.reviewers]
