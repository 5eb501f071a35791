"""Bayesian cumulative logit regression, averaged over several priors. Arrays in, arrays out."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from judge.calibration.maps.signals import Floats, Indices

PSEUDO_LABELS = 1.0
"""Spread evenly over the levels, so that one which no reviewer has used yet is unlikely but possible."""


class Prior(NamedTuple):
    """One normal belief about the slopes."""

    mean: Floats
    covariance: Floats
    weight: float


def level_probabilities(cuts: Floats, quality: Floats) -> Floats:
    at_most = np.empty((len(quality), len(cuts) + 2))
    at_most[:, 0], at_most[:, 1:-1], at_most[:, -1] = 0.0, _logistic(cuts - quality[:, None]), 1.0
    return at_most[:, 1:] - at_most[:, :-1]


def posterior(
    design: Floats, level: Indices, weight: Floats, levels: int, priors: Sequence[Prior]
) -> tuple[Floats, Floats, Floats]:
    """The slopes, their covariance, and the cuts between levels.

    The model is McCullagh's proportional odds. Its likelihood is approximated by a normal one around the mode
    (Laplace), under which each prior's posterior and marginal likelihood have a closed form; the posteriors are
    averaged by those. The mode is found under the mixture's overall spread, then again under the likeliest prior.
    """
    likelihood = _Likelihood(design, level, weight, levels)
    means, covariances = np.array([p.mean for p in priors]), np.array([p.covariance for p in priors])
    log_weights = np.log([prior.weight for prior in priors])
    count = design.shape[1]
    shares = _softmax(log_weights)
    point = likelihood.start
    for _ in range(2):
        centre, spread = _mixture(shares, means, covariances)
        point, gradient, curvature = likelihood.mode(point, centre, np.linalg.inv(spread).astype(float))
        # The cuts have a flat prior, so they integrate out and follow the slopes linearly.
        follow = np.linalg.solve(curvature[count:, count:], curvature[count:, :count])
        precision = curvature[:count, :count] - curvature[:count, count:] @ follow
        offsets = means - point[:count]
        pulls = gradient[:count] - offsets @ precision
        widening = np.eye(count) + covariances @ precision
        narrowed = np.linalg.solve(widening, covariances)
        moves = (narrowed @ pulls[:, :, None])[:, :, 0]
        evidence = (offsets * (gradient[:count] + pulls) + pulls * moves).sum(axis=1) - np.linalg.slogdet(widening)[1]
        shares = _softmax(log_weights + evidence / 2)
    slopes, covariance = _mixture(shares, means + moves, narrowed)
    return slopes, covariance, np.sort(point[count:] - follow @ (slopes - point[:count]))


class _Likelihood:
    """Of the slopes followed by the cuts.

    For the logistic F, P(level) = F(upper) (1 - F(lower)) (1 - exp(lower - upper)). This form stays exact far into the
    tails, and its last factor depends on the cuts alone.
    """

    def __init__(self, design: Floats, level: Indices, weight: Floats, levels: int) -> None:
        self.design = np.vstack([design, np.zeros((levels, design.shape[1]))])
        self.level = np.concatenate([level, np.arange(levels)])
        self.weight = np.concatenate([weight, np.full(levels, PSEUDO_LABELS / levels)])
        at_most = np.bincount(self.level, self.weight).cumsum()[:-1] / self.weight.sum()
        self.start = np.concatenate([np.zeros(design.shape[1]), np.log(at_most / (1 - at_most))])
        self._is_level = (np.arange(levels)[:, None] == self.level).astype(float)

    def mode(self, point: Floats, mean: Floats, precision: Floats) -> tuple[Floats, Floats, Floats]:
        """Newton's method with step halving. Also gives the likelihood's own gradient and curvature there."""
        count = len(mean)

        def height(at: Floats) -> float:
            upper, lower = self._bounds(at)
            if (upper <= lower).any():
                return -np.inf
            logs = np.log(-np.expm1(lower - upper)) - np.logaddexp(0, -upper) - np.logaddexp(0, lower)
            return float(self.weight @ logs - (at[:count] - mean) @ precision @ (at[:count] - mean) / 2)

        reached = height(point)
        for _ in range(50):
            gradient, curvature = self._derivatives(point)
            pull, stiffness = gradient.copy(), curvature.copy()
            pull[:count] -= precision @ (point[:count] - mean)
            stiffness[:count, :count] += precision
            step = np.linalg.solve(stiffness, pull)
            if step @ pull < 1e-4:
                break
            while (higher := height(point + step)) < reached:
                step /= 2
            point, reached = point + step, higher
        return point, gradient, curvature

    def _bounds(self, point: Floats) -> tuple[Floats, Floats]:
        """The log odds of each label's level or a lower one, and of a lower one."""
        count = self.design.shape[1]
        cuts, quality = np.concatenate([[-np.inf], point[count:], [np.inf]]), self.design @ point[:count]
        return cuts[self.level + 1] - quality, cuts[self.level] - quality

    def _derivatives(self, point: Floats) -> tuple[Floats, Floats]:
        """The gradient and the negative Hessian."""
        count = self.design.shape[1]
        upper, lower = map(_logistic, self._bounds(point))
        bend_up, bend_low = self.weight * upper * (1 - upper), self.weight * lower * (1 - lower)
        ends_at, starts_at = self._is_level[:-1], self._is_level[1:]
        gaps = np.diff(np.eye(len(point) - count), axis=0)
        apart = 1 / np.expm1(np.minimum(gaps @ point[count:], 50))
        between = self._is_level[1:-1] @ self.weight * apart

        gradient = np.concatenate(
            [
                self.weight * (upper + lower - 1) @ self.design,
                ends_at @ (self.weight * (1 - upper)) - starts_at @ (self.weight * lower) + between @ gaps,
            ]
        )
        curvature = np.empty((len(point), len(point)))
        curvature[:count, :count] = self.design.T * (bend_up + bend_low) @ self.design
        curvature[count:, :count] = -(ends_at * bend_up + starts_at * bend_low) @ self.design
        curvature[:count, count:] = curvature[count:, :count].T
        curvature[count:, count:] = np.diag(ends_at @ bend_up + starts_at @ bend_low + 1e-9)
        curvature[count:, count:] += gaps.T * (between * (1 + apart)) @ gaps
        return gradient, curvature


def _mixture(shares: Floats, means: Floats, covariances: Floats) -> tuple[Floats, Floats]:
    mean = shares @ means
    return mean, np.tensordot(shares, covariances, 1) + (means - mean).T * shares @ (means - mean)


def _softmax(logits: Floats) -> Floats:
    masses: Floats = np.exp(logits - logits.max())
    masses /= masses.sum()
    return masses


def _logistic(logits: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(logits / 2)
