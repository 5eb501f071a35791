"""What grading will cost, and what it did cost."""

from collections.abc import Sequence

from judge.core.base import Value
from judge.core.grade import Attempt


class CostEstimate(Value):
    """For a run with an empty cache and no retries, in which every cascade goes to its last stage."""

    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    usd: float | None = 0.0
    """Null if a model has no known price."""
    unpriced: list[str] = []
    """The models without one."""

    def __add__(self, other: CostEstimate) -> CostEstimate:
        return CostEstimate(
            calls=self.calls + other.calls,
            input_tokens=self.input_tokens + other.input_tokens,
            output_tokens=self.output_tokens + other.output_tokens,
            usd=None if self.usd is None or other.usd is None else self.usd + other.usd,
            unpriced=sorted({*self.unpriced, *other.unpriced}),
        )


def total_cost(attempts: Sequence[Attempt]) -> float | None:
    """Null if any reply has no known price, or if calls were made and none was answered."""
    known = [attempt.cost_usd for attempt in attempts if attempt.cost_usd is not None]
    answered = (attempt for attempt in attempts if not attempt.error or attempt.input_tokens is not None)
    unpriced = any(attempt.cost_usd is None for attempt in answered)
    return None if unpriced or (attempts and not known) else sum(known, 0.0)
