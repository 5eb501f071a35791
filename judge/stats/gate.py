"""Statistics of repeated runs over the same cases.

The case is the unit throughout. Repeats of one case are alike, and identical where a cache serves them, so counting
them as separate observations makes a gate flaky (Miller, 2024, "Adding Error Bars to Evals", arXiv:2411.00640).
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

from judge.core.estimate import Estimate

Repeats = Sequence[Sequence[float]]
"""For each case, its values: at least one."""
Floats = NDArray[np.float64]

RESAMPLES = 2000


class Difference(NamedTuple):
    before: float
    after: float
    change: Estimate
    least: float | None
    most: float | None
    """One-sided bounds on the change, each wrong with chance `alpha`: what a gate decides on."""


def mean_over_cases(cases: Repeats, bounds: tuple[float, float] | None) -> Estimate:
    """The mean of case means. On a bounded scale, a Clopper-Pearson interval at the effective sample size.

    After Korn and Graubard (1998). Where all cases agree, repeats are given no credit.
    """
    method = "mean over cases, " + ("Korn-Graubard interval" if bounds else "t interval")
    if not cases:
        return Estimate.undefined("nothing was scored", method=method)
    means = np.array([sum(values) / len(values) for values in cases])
    count, mean = len(means), float(means.mean())
    variance = float(means.var(ddof=1)) / count if count > 1 else 0.0
    quantile = float(special.stdtrit(max(count - 1, 1), 0.975))
    if bounds is None:
        if count == 1:
            return Estimate(value=mean, n=1, method=method, reason="one case gives no interval")
        margin = quantile * variance**0.5
        return Estimate(value=mean, low=max(0.0, mean - margin), high=mean + margin, n=count, method=method)

    floor, span = bounds[0], bounds[1] - bounds[0]
    share = min(max((mean - floor) / span, 0.0), 1.0)
    size = float(count)
    if variance > 1e-12:
        effective = share * (1 - share) * span**2 / variance * (1.96 / quantile) ** 2
        size = min(max(effective, count), sum(map(len, cases)))
    low = special.betaincinv(size * share, size * (1 - share) + 1, 0.025) if share > 0 else 0
    high = special.betaincinv(size * share + 1, size * (1 - share), 0.975) if share < 1 else 1
    return Estimate(value=mean, low=floor + span * low, high=floor + span * high, n=count, method=method)


def paired_mean(before: Repeats, after: Repeats, alpha: float, span: float | None = None) -> Difference:
    """The change in the mean, paired by case, with the wider of two margins.

    One is the paired t interval over cases. That collapses when a few cases happen to move alike, so the other is
    the spread from dealing each case's repeats between the runs at random (Mantel, 1963), which with one repeat
    is McNemar's test. `span` is the width of the scale, if it has ends.

    The t interval is weak where a few cases break outright and the rest hold, so a fifth of `alpha` goes to a test
    for that. If it fires, the bounds are those of the 95% interval.
    """
    old, new = _Sums.of(before), _Sums.of(after)
    changes = new.total / new.repeats - old.total / old.repeats
    count, change = len(changes), float(changes.mean())
    level = float((old.total / old.repeats).mean())
    estimate = Estimate(value=change, n=count, method="paired by case, t interval")
    if count < 2:
        estimate.reason = "one case gives no interval"
        return Difference(level, level + change, estimate, None, None)

    both = old.repeats + new.repeats
    pooled = np.maximum(old.squares + new.squares - (old.total + new.total) ** 2 / both, 0) / (both - 1)
    within = float(np.sqrt((pooled * (1 / old.repeats + 1 / new.repeats)).sum())) / count
    between = float(changes.std(ddof=1)) / count**0.5

    def margin(tail: float) -> float:
        if span and max(within, between) < 1e-7 * span:
            # No case moved: bound the share of cases that could have, unseen.
            return span * (1 - float(tail ** (1 / count)))
        return float(max(-special.stdtrit(count - 1, tail) * between, -special.ndtri(tail) * within))

    limit = span or np.inf
    estimate.low, estimate.high = max(change - margin(0.025), -limit), min(change + margin(0.025), limit)
    shown, strict = margin(0.025), margin(0.8 * alpha)
    if shown < abs(change) <= strict and _chance_of_outliers(changes * np.sign(change)) <= 0.2 * alpha:
        strict = shown
    return Difference(level, level + change, estimate, change - strict, change + strict)


def _chance_of_outliers(changes: Floats) -> float:
    """Fisher's sign-flip test on cubed changes, in which large moves outweigh any number of wobbles. One-sided."""
    cubes, random = changes[changes != 0] ** 3, np.random.default_rng(0)
    # Flipping signs gives a total at least as large exactly where the flipped ones sum to zero or less.
    flipped = [random.integers(2, size=(500, len(cubes))) @ cubes for _ in range(40)]
    return float((1 + (np.concatenate(flipped) <= 1e-12).sum()) / 20_001)


def quantile_over_cases(cases: Repeats, share: float) -> Estimate:
    method = "quantile, bootstrap over cases"
    if not cases:
        return Estimate.undefined("nothing was measured", method=method)
    value, *resampled = _resampled_quantiles(cases, share)
    if len(cases) < 2:
        return Estimate(value=value, n=1, method=method, reason="one case gives no interval")
    low, high = np.quantile(resampled, [0.025, 0.975])
    return Estimate(value=value, low=low, high=high, n=len(cases), method=method)


def paired_quantile(before: Repeats, after: Repeats, share: float, alpha: float) -> Difference:
    """The change in a quantile of all values, resampling the same cases from both runs (Efron and Tibshirani, 1993)."""
    old, new = _resampled_quantiles(before, share), _resampled_quantiles(after, share)
    estimate = Estimate(value=new[0] - old[0], n=len(before), method="paired by case, bootstrap")
    if len(before) < 10:
        estimate.reason = "fewer than ten cases give no interval"
        return Difference(old[0], new[0], estimate, None, None)
    least, estimate.low, estimate.high, most = np.quantile((new - old)[1:], [alpha, 0.025, 0.975, 1 - alpha]).tolist()
    return Difference(old[0], new[0], estimate, least, most)


def _resampled_quantiles(cases: Repeats, share: float) -> Floats:
    """The quantile, then that of each resample. The seed is fixed, so equal numbers of cases are resampled alike."""
    values = np.concatenate(cases)
    order = np.argsort(values)
    owners = np.repeat(np.arange(len(cases)), list(map(len, cases)))[order]
    random = np.random.default_rng(0)
    weights = np.ones(len(cases), dtype=np.int64)
    positions = []
    for _ in range(RESAMPLES + 1):
        reached = np.cumsum(weights[owners])
        positions.append(reached.searchsorted(share * reached[-1]))
        weights = np.bincount(random.integers(len(cases), size=len(cases)), minlength=len(cases))
    return np.asarray(values[order][positions], dtype=float)


class _Sums(NamedTuple):
    repeats: Floats
    total: Floats
    squares: Floats

    @classmethod
    def of(cls, cases: Repeats) -> _Sums:
        counts = np.fromiter(map(len, cases), dtype=int)
        values, starts = np.array([value for case in cases for value in case], dtype=float), np.cumsum(counts) - counts
        return cls(counts.astype(float), np.add.reduceat(values, starts), np.add.reduceat(values**2, starts))
