"""Measures of agreement between two scorers, each computed for many weightings of the same pairs at once.

Every function returns one figure for each column of `Table.mass`, and NaN where the figure is undefined.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

Floats = NDArray[np.float64]
Codes = NDArray[np.intp]

# Rounding error leaves this much spread in scores that are all the same.
_NO_SPREAD = 1e-10


@dataclass(frozen=True)
class Table:
    """A row for each distinct pair of answers, and a column for each weighting."""

    score: Floats
    """The judge's score, which may be fractional."""
    level: Floats
    """That score as a level of the scale."""
    reference: Floats
    """The reviewer's level."""
    mass: Floats
    """Each column sums to 1."""


def quadratic_kappa(table: Table) -> Floats:
    """Cohen's (1968) weighted kappa. Distances are between the levels' values, so unused levels keep their place."""
    observed = (table.level - table.reference) ** 2 @ table.mass
    apart = (table.level - table.reference) @ table.mass
    by_chance = _variance(table.level, table.mass) + _variance(table.reference, table.mass) + apart**2
    return 1 - _ratio(observed, by_chance)


def unweighted_kappa(table: Table) -> Floats:
    """Cohen's (1960) kappa."""
    _, judge, reviewer = _margins(table)
    return 1 - _ratio((table.level != table.reference) @ table.mass, 1 - (judge * reviewer).sum(axis=0))


def alpha(table: Table, *, ordinal: bool, answers: int) -> Floats:
    """Krippendorff's alpha, ordinal or nominal, where the pairs were formed from `answers` answers."""
    (judge_index, reviewer_index), judge, reviewer = _margins(table)
    pooled = (judge + reviewer) / 2
    if ordinal:
        ranks = _midranks(pooled)
        observed = ((ranks[judge_index] - ranks[reviewer_index]) ** 2 * table.mass).sum(axis=0)
        by_chance = 2 * (ranks**2 * pooled).sum(axis=0)
    else:
        observed = (table.level != table.reference) @ table.mass
        by_chance = 1 - (pooled**2).sum(axis=0)
    return 1 - (answers - 1) / answers * _ratio(observed, by_chance)


def spearman(table: Table) -> Floats:
    """The correlation of weighted midranks. With equal weights it is the usual Spearman's rho with ties."""
    ranks, spread = [], np.ones(table.mass.shape[1])
    for scores in (table.score, table.reference):
        distinct, index = np.unique(scores, return_inverse=True)
        margin = sum_by(index, table.mass, len(distinct))
        centred = _midranks(margin)
        ranks.append(centred[index])
        spread *= (centred**2 * margin).sum(axis=0)
    return _correlation(np.einsum("ij,ij,ij->j", *ranks, table.mass), spread)


def pearson(table: Table) -> Floats:
    score, reference = table.score - table.score[0], table.reference - table.reference[0]
    covariance = (score * reference) @ table.mass - (score @ table.mass) * (reference @ table.mass)
    return _correlation(covariance, _variance(score, table.mass) * _variance(reference, table.mass))


def bias(table: Table) -> Floats:
    return (table.score - table.reference) @ table.mass


def rmse(table: Table) -> Floats:
    return np.sqrt((table.score - table.reference) ** 2 @ table.mass)


def sum_by(index: Codes, rows: Floats, size: int) -> Floats:
    """Add up the rows that share an index."""
    members = csr_array((np.ones(len(index)), index, np.arange(len(index) + 1)), shape=(len(index), size))
    return np.asarray(members.T @ rows)


def _margins(table: Table) -> tuple[Codes, Floats, Floats]:
    """Each side's index into the levels in use, and how often each side gives each of them."""
    levels, index = np.unique([table.level, table.reference], return_inverse=True)
    index = index.reshape(2, -1)
    return index, sum_by(index[0], table.mass, len(levels)), sum_by(index[1], table.mass, len(levels))


def _midranks(margin: Floats) -> Floats:
    """Centred on zero."""
    return np.asarray(margin.cumsum(axis=0) - margin / 2 - 0.5)


def _variance(scores: Floats, mass: Floats) -> Floats:
    # Shifting by one of the scores makes the variance of equal scores exactly zero.
    shifted = scores - scores[0]
    return np.asarray(shifted**2 @ mass - (shifted @ mass) ** 2)


def _correlation(covariance: Floats, product_of_variances: Floats) -> Floats:
    return np.clip(_ratio(covariance, np.sqrt(np.maximum(product_of_variances, 0))), -1, 1)


def _ratio(numerator: Floats, denominator: Floats) -> Floats:
    return numerator / np.where(denominator > _NO_SPREAD, denominator, np.nan)
