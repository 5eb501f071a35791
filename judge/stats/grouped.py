"""Weighted shares and means of values that come in groups, such as several reviews of outputs for one input."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

from judge.core.estimate import Estimate
from judge.stats.agreement import Codes, Floats

TOO_FEW_GROUPS = "There is no interval, because nearly all the reviews are of one item or one group of items."


def effective_count(weights: Floats, groups: Codes) -> float:
    """How many equally weighted groups would tell as much (Kish, 1965)."""
    totals = np.bincount(groups, weights)
    return float(totals.sum() ** 2 / (totals**2).sum())


def mean_and_error(values: Floats, weights: Floats, groups: Codes) -> tuple[float, float, float]:
    """The mean, its cluster-robust standard error, and the degrees of freedom: zero with too few groups."""
    mean = float(np.average(values, weights=weights))
    count = effective_count(weights, groups)
    if count < 1.5:
        return mean, 0.0, 0.0
    residuals = np.bincount(groups, weights * (values - mean)) / weights.sum()
    return mean, float(np.sqrt(residuals @ residuals * count / (count - 1))), count - 1


def grouped_mean(values: Floats, weights: Floats, groups: Codes, *, method: str) -> Estimate:
    """With a t interval."""
    mean, error, freedom = mean_and_error(values, weights, groups)
    if not freedom or np.ptp(values) == 0:
        reason = "There is no interval, because the values never vary." if freedom else TOO_FEW_GROUPS
        return Estimate(value=mean, n=len(values), method=method, reason=reason)
    margin = stdtrit(freedom, 0.975) * error
    return Estimate(value=mean, low=mean - margin, high=mean + margin, n=len(values), method=method)


def grouped_share(hits: NDArray[np.bool_], weights: Floats, groups: Codes, *, method: str) -> Estimate:
    """With Wilson's interval at the effective sample size, after Korn and Graubard (1998)."""
    share, error, freedom = mean_and_error(hits.astype(float), weights, groups)
    if not freedom:
        return Estimate(value=share, n=len(hits), method=method, reason=TOO_FEW_GROUPS)
    # With no variation to measure, assume the worst: that a group tells no more than one of its members.
    size = freedom + 1
    if hits.any() and not hits.all() and error > 0:
        size = min(share * (1 - share) / error**2, float(weights.sum() ** 2 / (weights @ weights)))
    spread = stdtrit(freedom, 0.975) ** 2 / size
    centre = (share + spread / 2) / (1 + spread)
    margin = np.sqrt(spread * share * (1 - share) + spread**2 / 4) / (1 + spread)
    low, high = np.clip([centre - margin, centre + margin], [0, share], [share, 1])
    return Estimate(value=share, low=low, high=high, n=len(hits), method=method)
