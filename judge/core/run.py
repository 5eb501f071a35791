"""Run: a batch of items that is graded under one rubric version, and can be stopped and resumed."""

from typing import Literal

from pydantic import Field

from judge.core.base import Given, Moment, Value
from judge.core.errors import Problem
from judge.core.grade import GradeOptions

RunStatus = Literal["open", "running", "paused", "cancelled", "done"]
"""An open run is still taking items. One that is paused or cancelled spends nothing until it is resumed."""


class Cap(Given):
    max_usd: float | None = Field(None, gt=0)
    """Pause the run once it has spent this much in all. Calls that are already under way are still paid for."""


class RunOptions(Cap, GradeOptions):
    pass


class Resumption(Cap):
    """Without `max_usd`, the run keeps the cap that it has."""

    retry_errors: bool = False


class Run(Value):
    id: str
    rubric: str
    rubric_version: str
    status: RunStatus
    total: int
    graded: int
    """Items that have an answer. With `errors`, it adds up to `total` once the run is done."""
    errors: int
    spent_usd: float
    """The known cost. `unpriced` counts the grades whose cost is missing from it."""
    unpriced: int
    max_usd: float | None = None
    reason: Problem | None = None
    """Why it is paused."""
    created_at: Moment

    @property
    def finished(self) -> int:
        return self.graded + self.errors
