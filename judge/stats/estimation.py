"""Estimate a population's mean from a weighted sample, helped by what is known of every item.

Values run from 0 to 1 throughout.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
lazy from scipy.special import stdtrit

from judge.stats.sampling import Codes, Floats

FORECAST_DOUBT = 0.5
"""The prior standard deviation of the forecast's slope, around 1."""
TRAIT_EFFECT = 0.4
"""The prior standard deviation of a trait's effect, in standard deviations of the residual."""
UNSEEN = 0.125
"""Squared error added to what the sample shows, for the surprises that it happened to miss."""


@dataclass(frozen=True)
class Known:
    """What is known without a review: of each sampled item, and on average over a random frame of the population."""

    forecasts: Floats
    forecast_mean: float
    traits: Floats
    """A row of zeros and ones for each sampled item."""
    trait_shares: Floats
    frame_error: float = 0.0
    """The variance of a mean over the frame, per unit of variance: 1/frame - 1/population."""


@dataclass(frozen=True)
class SampleMean:
    value: float
    variance: float
    downside: float
    """The share of that variance due to items that were worse than expected."""
    spread: float
    """The variance of the values themselves."""
    gap: float
    """How far apart two values that differ typically lie: what one mistake of the judge's is worth."""
    effective: float
    """How many equally weighted reviews the sample amounts to (Kish), before any help from the judge."""
    items: int
    independent: int
    """How many of them, or of their groups, were sampled apart."""

    def narrowed(self, factor: float) -> SampleMean:
        return replace(self, variance=self.variance * factor, effective=self.effective / factor)

    def interval(self) -> tuple[float, float]:
        """A 95% score interval: like Wilson's, it tests each candidate mean with the variance it would have itself."""
        if self.independent < 2:
            return 0.0, 1.0
        low = self.value - self._reach(self.value, self.downside)
        high = self.value + self._reach(1 - self.value, 1 - self.downside)
        return max(0.0, low), min(1.0, high)

    def _reach(self, room: float, own_side: float) -> float:
        """How far the truth may lie towards an end of the scale that is `room` away.

        A sample that misses the rare bad items has both too good a mean and too small a variance. So the variance must
        grow with the distance, and it may do so in several ways, of which the widest counts.
        """
        limit = float(stdtrit(self.independent - 1, 0.975)) ** 2 / self.effective
        residual, greatest, unseen = self.variance * self.effective, room * (1 - room), UNSEEN / self.independent

        def solve(constant: float, slope: float, curve: float) -> float:
            """The distance d at which d² = limit * (constant + slope * d - curve * d²)."""
            scale = 1 + limit * curve
            return (limit * slope + math.sqrt((limit * slope) ** 2 + 4 * scale * limit * constant)) / (2 * scale)

        # It keeps its proportion to mean * (1 - mean).
        dispersion = (residual + unseen) / (greatest + unseen)
        proportional = solve(dispersion * greatest, dispersion * (2 * room - 1), dispersion)
        # Or the distance is made of items that the judge got quite wrong, of which the sample held few or none.
        dispersion = (self.spread + unseen) / (greatest + unseen)
        surprises = solve(residual * max(own_side, 0.0), dispersion * room, dispersion)
        # However alike the reviews, a few such mistakes may all have been missed: the rule of three, on the items that
        # have a whole gap to move by.
        movable = self.effective * room / self.gap if self.gap > room > 0 else self.effective
        return max(proportional, surprises, room * (1 - math.pow(0.05, 1 / movable)))


def sample_mean(values: Floats, weights: Floats, known: Known | None = None, groups: Codes | None = None) -> SampleMean:
    """The generalised regression estimator; with nothing `known`, the weighted (Hájek) mean.

    The mean forecast is corrected by the sample's weighted errors, as in prediction-powered inference. A ridge
    regression of those errors tunes the forecast's slope and adjusts for traits. The variance is a sandwich of
    residuals corrected for their leverage, summed within `groups` where items were not sampled one by one.
    """
    count = len(values)
    weights = weights / weights.sum()
    plain = float(weights @ values)
    value, influence, residuals, leverage, other_variance = plain, weights, values - plain, weights, 0.0

    if known is not None and np.ptp(values) > 0:
        errors = values - known.forecasts
        errors -= weights @ errors
        noise = math.sqrt(min(weights @ errors**2, weights @ residuals**2) + UNSEEN / count)
        prior = np.full(1 + len(known.trait_shares), TRAIT_EFFECT)
        prior[0] = FORECAST_DOUBT / noise
        features = np.column_stack([known.forecasts, known.traits]) * prior
        imbalance = np.append(known.forecast_mean, known.trait_shares) * prior - weights @ features
        features -= weights @ features
        weighted = features.T * weights / (weights @ weights)
        doubt = np.linalg.inv(weighted @ features + np.eye(len(prior)))
        solver = doubt @ weighted

        influence = weights + imbalance @ solver
        value = known.forecast_mean + float(influence @ (values - known.forecasts))
        residuals = errors - features @ (solver @ errors)
        leverage = weights + np.einsum("ik,ki->i", features, solver)
        other_variance = known.frame_error * float(weights @ (values - plain - residuals) ** 2)
        # Labels from one end of the forecasts say little about the slope that carries them to the rest.
        other_variance += float(noise * imbalance[0] * doubt[0, 0]) ** 2

    terms = influence * residuals / np.sqrt(np.maximum(1 - leverage, 1e-9))
    variance = float(terms @ terms)
    downside = float(terms**2 @ (terms < 0)) / variance if variance else 0.5
    if groups is not None and (sums := np.bincount(groups, terms)).size < count:
        count = sums.size
        variance = max(variance, float(sums @ sums) * count / max(count - 1, 1))
    value = min(max(value, float(values.min())), float(values.max()))
    # Spread is kept as a share of the most that its mean allows, since the correction moves the mean.
    spread = float(weights @ (values - plain) ** 2) * value * (1 - value) / max(plain * (1 - plain), 1e-9)
    return SampleMean(
        value=value,
        variance=variance + other_variance,
        downside=downside,
        spread=spread,
        gap=_gap(values, weights),
        effective=1 / float(influence @ influence),
        items=len(values),
        independent=count,
    )


def _gap(values: Floats, weights: Floats) -> float:
    """The mean distance between two values, with each pair counted by its distance."""
    distinct, codes = np.unique(values, return_inverse=True)
    shares, distances = np.bincount(codes, weights), np.abs(distinct[:, None] - distinct)
    return float(shares @ distances**2 @ shares / max(shares @ distances @ shares, 1e-12))


def pooled(means: Sequence[SampleMean], sizes: Sequence[float]) -> SampleMean:
    """The mean over several populations that were sampled apart."""
    parts = [(size / sum(sizes), mean) for size, mean in zip(sizes, means, strict=True)]
    value = min(1.0, sum(share * mean.value for share, mean in parts))
    # A lone review shows no variance of its own, so its distance from the others stands in.
    variances = [share**2 * (mean.variance if mean.items > 1 else (mean.value - value) ** 2) for share, mean in parts]
    return SampleMean(
        value=value,
        variance=sum(variances),
        downside=float(np.average([mean.downside for mean in means], weights=np.add(variances, 1e-18))),
        spread=sum(share * (mean.spread + (mean.value - value) ** 2) for share, mean in parts),
        gap=max(mean.gap for mean in means),
        effective=1 / sum(share**2 / mean.effective for share, mean in parts),
        items=sum(mean.items for mean in means),
        independent=round(1 / sum(share**2 / mean.independent for share, mean in parts)),
    )


def finite_population_factor(reviewed_share: float, answers: Sequence[Sequence[float]]) -> float:
    """What is left of the variance when much of the population was reviewed.

    Doubt about which items were drawn shrinks with that share, but reviewers' own noise does not. Items with several
    `answers` tell the two apart; without them, all of the spread is taken for noise.
    """
    repeated = [given for given in answers if len(given) > 1]
    if not repeated or (total := float(np.var([sum(given) / len(given) for given in answers]))) == 0:
        return 1.0
    noise = np.mean([np.var(given, ddof=1) for given in repeated]) * np.mean([1 / len(given) for given in answers])
    # Five imagined items of pure noise keep a few lucky agreements from erasing the interval.
    noise_share = (len(repeated) * min(1.0, float(noise) / total) + 5) / (len(repeated) + 5)
    return 1 - min(reviewed_share, 1.0) * (1 - noise_share)
