"""Estimate: a figure with its 95% interval, or the reason why there is none."""

from typing import Self

from judge.core.base import Value


class Estimate(Value):
    value: float | None = None
    low: float | None = None
    high: float | None = None
    n: int = 0
    method: str
    reason: str | None = None
    """Why the value or its interval is null, or a limit on what it may be used for."""

    @classmethod
    def undefined(cls, reason: str, *, method: str, n: int = 0) -> Self:
        return cls(n=n, method=method, reason=reason)
