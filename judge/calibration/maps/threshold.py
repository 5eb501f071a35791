"""Knowing when to ask: the least confidence at which verdicts are shown to agree with reviewers often enough."""

import numpy as np
from scipy.special import betaincinv

from judge.calibration.maps.labels import Labels
from judge.calibration.maps.signals import Floats, Mask
from judge.stats.grouped import effective_count, mean_and_error

CONFIDENCE = 0.9
CANDIDATES = 40
ROUNDING = 1e-9


def lowest_threshold(
    target: float, labels: Labels, agreed: Mask, held_out: Floats, served: Floats
) -> tuple[float, Mask] | None:
    """The threshold for the served map's confidence, and the labels whose held-out agreement backs it.

    This is fixed-sequence testing, which needs no correction for trying many thresholds: it starts where the
    confidences themselves promise the clearest result, and goes down until one fails.

    `agreed` and `held_out` come from maps that never saw the label. Having fewer labels, they are less sure than the
    served map, so a threshold is carried over as a share of the items. The served map may order blocks of equal scores
    differently, so the items that it would itself decide must pass the test too.
    """
    eligible = served[served >= 0.5]
    if not len(eligible):
        return None
    candidates = np.unique(np.quantile(eligible, np.linspace(0, 1, CANDIDATES + 1), method="lower"))[::-1] - ROUNDING
    promise = [_promise(target, served[served >= least], labels.weight[served >= least]) for least in candidates]
    surest_first = np.sort(held_out)[::-1]
    shown = None
    for threshold in candidates[np.argmax(promise) :]:
        decided = served >= threshold
        as_many = held_out >= max(surest_first[decided.sum() - 1], ROUNDING)
        if any(lower_bound(agreed[chosen], labels[chosen]) < target for chosen in (decided, as_many)):
            break
        shown = float(threshold), as_many
    return shown


def lower_bound(agreed: Mask, labels: Labels) -> float:
    """One-sided Clopper-Pearson bound, at the sample size that weights and groups leave (Korn and Graubard)."""
    if not agreed.any():
        return 0.0
    share, error, _ = mean_and_error(agreed.astype(float), labels.weight, labels.group)
    size = effective_count(labels.weight, labels.group)
    if error > 0 and not agreed.all():
        size = min(max(share * (1 - share) / error**2, size), effective_count(labels.weight, labels.row))
    return float(betaincinv(size * share, size * (1 - share) + 1, 1 - CONFIDENCE))


def _promise(target: float, confidence: Floats, weight: Floats) -> float:
    """Proportional to the test statistic that these confidences predict."""
    return float((np.average(confidence, weights=weight) - target) * np.sqrt(weight.sum()))
