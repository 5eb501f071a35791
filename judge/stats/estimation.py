"""Estimate a population's mean from a weighted sample, helped by what is known of every item.

Values run from 0 to 1 throughout.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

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
    effective: float
    """How many equally weighted reviews the sample amounts to (Kish), before any help from the judge."""
    items: int
    independent: int
    """How many of them, or of their groups, were sampled apart."""

    def narrowed(self, factor: float) -> "SampleMean":
        return replace(self, variance=self.variance * factor, effective=self.effective / factor)

    def interval(self) -> tuple[float, float]:
        """A 95% score interval, like Wilson's, for a variance of `dispersion * mean * (1 - mean)`.

        Near an end of the scale, a sample that misses the rare bad items has both too good a mean and too small a
        variance. So each candidate mean is tested with the variance that it would have itself.
        """
        from scipy.special import stdtrit

        if self.independent < 2:
            return 0.0, 1.0
        greatest = self.value * (1 - self.value)
        unseen = UNSEEN / self.independent
        dispersion = (self.variance * self.effective + unseen) / (greatest + unseen)
        reach = float(stdtrit(self.independent - 1, 0.975)) ** 2 * dispersion / self.effective
        centre, half = self.value + reach / 2, math.sqrt(reach * greatest + reach**2 / 4)
        low, high = (centre - half) / (1 + reach), (centre + half) / (1 + reach)
        return max(0.0, min(low, self.value)), min(1.0, max(high, self.value))


def sample_mean(values: Floats, weights: Floats, known: Known | None = None, groups: Codes | None = None) -> SampleMean:
    """The generalised regression estimator; with nothing `known`, the weighted (Hájek) mean.

    The mean forecast is corrected by the sample's weighted errors, as in prediction-powered inference. A ridge
    regression of those errors tunes the forecast's slope and adjusts for traits. The variance is a sandwich of
    residuals corrected for their leverage, summed within `groups` where items were not sampled one by one.
    """
    count = len(values)
    weights = weights / weights.sum()
    plain = float(weights @ values)
    value, influence, residuals, leverage, frame_variance = plain, weights, values - plain, weights, 0.0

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
        solver = np.linalg.solve(weighted @ features + np.eye(len(prior)), weighted)

        influence = weights + imbalance @ solver
        value = known.forecast_mean + float(influence @ (values - known.forecasts))
        residuals = errors - features @ (solver @ errors)
        leverage = weights + np.einsum("ik,ki->i", features, solver)
        frame_variance = known.frame_error * float(weights @ (values - plain - residuals) ** 2)

    terms = influence * residuals / np.sqrt(np.maximum(1 - leverage, 1e-9))
    variance = float(terms @ terms)
    if groups is not None and (sums := np.bincount(groups, terms)).size < count:
        count = sums.size
        variance = max(variance, float(sums @ sums) * count / max(count - 1, 1))
    value = min(max(value, float(values.min())), float(values.max()))
    return SampleMean(value, variance + frame_variance, 1 / float(influence @ influence), len(values), count)


def pooled(means: Sequence[SampleMean], sizes: Sequence[float]) -> SampleMean:
    """The mean over several populations that were sampled apart."""
    parts = [(size / sum(sizes), mean) for size, mean in zip(sizes, means, strict=True)]
    # One review shows no spread, so it is given the greatest possible.
    variance = sum(share**2 * (mean.variance if mean.items > 1 else 0.25) for share, mean in parts)
    return SampleMean(
        value=min(1.0, sum(share * mean.value for share, mean in parts)),
        variance=variance,
        effective=1 / sum(share**2 / mean.effective for share, mean in parts),
        items=sum(mean.items for mean in means),
        independent=sum(mean.independent for mean in means),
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
