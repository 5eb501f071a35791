"""Correlations that can be subtracted and averaged, and still get a standard error that respects weights and groups."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri, stdtr, stdtrit

from judge.core.estimate import Estimate
from judge.stats.agreement import Codes, Floats
from judge.stats.grouped import effective_count

_FITTED = 3
"""Degrees of freedom that a correlation uses up, as in Fisher's z."""


@dataclass(frozen=True)
class Linearised:
    """A statistic, and each group's contribution to its error (the influence function; Hampel, 1974)."""

    value: float
    influence: Floats
    freedom: float
    n: int

    def __sub__(self, other: Linearised) -> Linearised:
        return Linearised(self.value - other.value, self.influence - other.influence, self.freedom, self.n)

    @property
    def error(self) -> float:
        return float(np.sqrt(self.influence @ self.influence * (self.freedom + _FITTED) / self.freedom))

    @property
    def z(self) -> float:
        """The normal deviate that is as surprising as its t. Zero where the statistic differs from 0 by rounding."""
        if abs(self.value) < 1e-9:
            return 0.0
        tail = stdtr(self.freedom, -abs(self.value) / max(self.error, 1e-9))
        return float(-np.sign(self.value) * ndtri(max(tail, 1e-300)))

    def estimate(self, method: str, *, tail: float = 0.025, limit: float = 1.0) -> Estimate:
        margin = -stdtrit(self.freedom, tail) * self.error
        low, value, high = np.clip([self.value - margin, self.value, self.value + margin], -limit, limit)
        return Estimate(value=value, low=low, high=high, n=self.n, method=method)


def correlation(human: Floats, judge: Floats, weights: Floats, groups: Codes, group_count: int) -> Linearised:
    """Pearson's for one column, and Gorodkin's (2004) R_K for a column per category. A constant judge gets 0."""
    shares = weights / weights.sum()
    freedom = max(effective_count(weights, groups) - _FITTED, 1.0)
    first, second = _standardised(human, shares), _standardised(judge, shares)
    products = (first * second).sum(axis=1)
    value = float(shares @ products)
    influence = products - value / 2 * (first**2 + second**2).sum(axis=1)
    by_group = np.asarray(np.bincount(groups, shares * influence, group_count), dtype=float)
    return Linearised(value, by_group, freedom, len(shares))


def average(statistics: Sequence[Linearised], weights: Sequence[float]) -> Linearised:
    shares = np.array(weights) / sum(weights)
    return Linearised(
        float(shares @ [statistic.value for statistic in statistics]),
        shares @ np.array([statistic.influence for statistic in statistics]),
        min(statistic.freedom for statistic in statistics),
        max(statistic.n for statistic in statistics),
    )


def _standardised(rows: Floats, shares: Floats) -> Floats:
    centred = rows - shares @ rows
    spread = float(np.sqrt(shares @ (centred**2).sum(axis=1)))
    return centred / spread if spread > 1e-9 else np.zeros_like(centred)
