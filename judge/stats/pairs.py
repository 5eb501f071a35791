"""Pairs of answers, and intervals for their agreement that respect weights and groups.

The interval is a Bayesian bootstrap (Rubin, 1981) over groups. A bootstrap cannot imagine an answer that it never saw,
so 20 matches out of 20 would give kappa the interval 1 to 1. It is therefore run twice, with part of an imaginary item
on which the two sides differ and with part of one on which they agree, and the interval spans both runs.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from scipy.sparse import coo_array
from scipy.special import ndtr, stdtrit

from judge.core.estimate import Estimate
from judge.stats.agreement import Codes, Floats, Table
from judge.stats.grouped import TOO_FEW_GROUPS, effective_count

_REPLICATES = 1000
_FEWEST_REPLICATES = 200
_IMAGINARY_ITEMS = 0.5
# These bound the interval's memory: groups are pooled at random, neighbouring scores merged and replicates cut.
_MOST_GROUPS = 500
_MOST_SCORES = 100
_MOST_ENTRIES = 500_000
_MOST_IMAGINARY_LEVELS = 5


@dataclass(frozen=True)
class Pairs:
    """Arrays with an entry for each pair. See `Table` for the first three."""

    score: Floats
    level: Floats
    reference: Floats
    weights: Floats
    groups: Codes
    scale: Floats
    """Every level that could be given."""
    items: int

    def estimate(self, measure: Callable[[Table], Floats], *, method: str, undefined: str) -> Estimate:
        """`undefined` is the reason to give if the measure has no value on these pairs."""
        count = len(self.score)
        # Rounded, so that a kappa of exactly 0.6 does not miss a floor of 0.6 by floating-point error.
        value = round(float(measure(self._observed)[0]), 12) + 0.0
        if np.isnan(value):
            return Estimate.undefined(undefined, method=method, n=count)
        if self._tail is None:
            return Estimate(value=value, n=count, method=method, reason=TOO_FEW_GROUPS)
        runs = np.nan_to_num(measure(self._resampled), nan=value).reshape(2, -1)
        lows, highs = np.quantile(runs, [self._tail, 1 - self._tail], axis=1)
        return Estimate(value=value, low=min(*lows, value), high=max(*highs, value), n=count, method=method)

    @cached_property
    def _observed(self) -> Table:
        return Table(self.score, self.level, self.reference, (self.weights / self.weights.sum())[:, None])

    @cached_property
    def _tail(self) -> float | None:
        """The percentile that widens the interval for few groups, as a t interval does (Hesterberg, 2015)."""
        count = effective_count(self.weights, self.groups)
        return None if count < 1.5 else float(ndtr(np.sqrt(count / (count - 1)) * stdtrit(count - 1, 0.025)))

    @cached_property
    def _resampled(self) -> Table:
        cells, cell = _distinct_rows(_coarsened(self.score), self.level, self.reference)
        names, group = np.unique(self.groups, return_inverse=True)
        pool = np.random.default_rng(0).permutation(len(names))[group] % _MOST_GROUPS
        weights = self.weights * self.items / self.weights.sum()
        replicates = max(_FEWEST_REPLICATES, min(_REPLICATES, _MOST_ENTRIES // len(cells)))
        real = coo_array((weights, (cell, pool)), shape=(len(cells), _MOST_GROUPS)) @ _group_weights()[:, :replicates]

        steps = np.linspace(0, len(self.scale) - 1, min(len(self.scale), _MOST_IMAGINARY_LEVELS))
        level, reference = (grid.ravel() for grid in np.meshgrid(*[self.scale[steps.round().astype(int)]] * 2))
        mass = np.hstack([np.vstack([real, run[:, :replicates]]) for run in _imaginary_mass(len(steps))])
        return Table(
            np.append(cells[:, 0], level),
            np.append(cells[:, 1], level),
            np.append(cells[:, 2], reference),
            mass / mass.sum(axis=0),
        )


def _distinct_rows(*columns: Floats) -> tuple[Floats, Codes]:
    """As `np.unique(axis=0)`, which is ten times slower."""
    key = np.zeros(len(columns[0]), dtype=np.intp)
    for column in columns:
        distinct, index = np.unique(column, return_inverse=True)
        key = key * len(distinct) + index
    _, first, row = np.unique(key, return_index=True, return_inverse=True)
    return np.column_stack(columns)[first], row


def _coarsened(scores: Floats) -> Floats:
    distinct, rank = np.unique(scores, return_inverse=True)
    if len(distinct) <= _MOST_SCORES:
        return scores
    band = rank * _MOST_SCORES // len(distinct)
    return (np.bincount(band, scores) / np.bincount(band))[band]


@cache
def _group_weights() -> Floats:
    return np.random.default_rng(1).standard_exponential((_MOST_GROUPS, _REPLICATES))


@cache
def _imaginary_mass(levels: int) -> Floats:
    """By run, pair of levels and replicate. The first run weighs the pairs that differ, the second those that match."""
    matches = np.eye(levels).ravel()
    shapes = np.array([(1 - matches) / (1 - matches).sum(), matches / levels]) * _IMAGINARY_ITEMS
    return np.random.default_rng(2).standard_gamma(np.repeat(shapes[:, :, None], _REPLICATES, axis=2))
