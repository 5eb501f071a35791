"""Tests of a judge's bias: a paired change, and a preference beyond the reviewers' own."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import betainc, ndtr, stdtr, stdtrit

from judge.core.estimate import Estimate
from judge.stats.agreement import Codes, Floats
from judge.stats.grouped import effective_count, grouped_mean


class Tested(NamedTuple):
    effect: Estimate
    p_value: float | None
    by_item: Floats


def paired_change(changes: Floats, groups: Codes, *, rise_only: bool = False) -> Tested:
    """The normal form of the sign-flip test, which a handful of changes among many zeros cannot fool."""
    totals = np.bincount(groups, changes)
    z = totals.sum() / max(float(np.sqrt(totals @ totals)), 1e-9)
    effect = grouped_mean(changes, np.ones(len(changes)), groups, method="mean paired change")
    return Tested(effect, float(ndtr(-z) if rise_only else 2 * ndtr(-abs(z))), changes)


def share_exceeds(hits: NDArray[np.bool_], groups: Codes, limit: float) -> float:
    """The binomial test's p-value, with each group counted as one item."""
    count = effective_count(np.ones(len(hits)), groups)
    found = hits.mean() * count
    return float(betainc(found, count - found + 1, limit)) if found else 1.0


def preference(judge: Floats, human: Floats, trait: Floats, weights: Floats, groups: Codes) -> Tested:
    """How much the judge rewards a trait among items of equal quality.

    Reviews are noisy, so regressing the judge on reviews and the trait credits a fair judge with liking whatever goes
    with quality. The reverse regression errs the other way, and the truth lies between (Klepper and Leamer, 1984).
    The interval spans both, and the preference counts only if both find it.
    """
    method = "between forward and reverse regression"
    freedom = effective_count(weights, groups) - 3
    design = np.column_stack([np.ones(len(trait)), judge, human, trait])
    too_plain = any(np.linalg.matrix_rank(design[:, [0, column, 3]]) < 3 for column in (1, 2))
    if freedom < 10 or too_plain:
        reason = "Too few reviewed items differ in this respect and in their scores."
        return Tested(Estimate.undefined(reason, method=method, n=len(trait)), None, np.zeros(len(trait)))
    forward, forward_errors = _regress(judge, design[:, [0, 2, 3]], weights, groups)
    reverse, reverse_errors = _regress(human, design[:, [0, 1, 3]], weights, groups)
    if reverse[1] <= 2 * reverse_errors[1]:
        reason = "The judge follows the reviewers too loosely to tell bias from noise."
        return Tested(Estimate.undefined(reason, method=method, n=len(trait)), None, np.zeros(len(trait)))

    ends = np.array([forward[2], -reverse[2] / reverse[1]])
    errors = np.array([forward_errors[2], reverse_errors[2] / reverse[1]])
    margins = stdtrit(freedom, 0.975) * errors
    p_value = 2 * stdtr(freedom, -min(abs(ends) / np.maximum(errors, 1e-9))) if ends.prod() > 0 else 1.0
    # The single figure takes judge and reviewers to be equally noisy: the geometric mean of the two slopes.
    surplus = judge - np.sqrt(forward[1] / reverse[1]) * human
    value = _regress(surplus, design[:, [0, 3]], weights, groups)[0][1]
    low, high = min(*(ends - margins), value), max(*(ends + margins), value)
    effect = Estimate(value=value, low=low, high=high, n=len(trait), method=method)
    return Tested(effect, float(p_value), (surplus - surplus.mean()) * np.sign(trait - trait.mean()))


def significant(p_values: list[float], error_rate: float) -> list[bool]:
    """Holm's (1979) method: the chance that any true null is among them is at most `error_rate`."""
    order = np.argsort(p_values)
    passed = np.zeros(len(order), bool)
    passed[order] = np.logical_and.accumulate(np.sort(p_values) <= error_rate / np.arange(len(order), 0, -1))
    return [bool(each) for each in passed]


def _regress(outcome: Floats, design: Floats, weights: Floats, groups: Codes) -> tuple[Floats, Floats]:
    """Weighted least squares, with errors that allow for groups and for each item's leverage (HC3)."""
    solver = np.linalg.pinv(design.T @ (design * weights[:, None])) @ (design.T * weights)
    coefficients = solver @ outcome
    leverage = (design * solver.T).sum(axis=1)
    residuals = (outcome - design @ coefficients) / np.maximum(1 - leverage, 1e-3)
    return coefficients, np.array([np.linalg.norm(np.bincount(groups, row * residuals)) for row in solver])
