"""Knowing when to ask: the least confidence at which verdicts are shown to agree with reviewers often enough."""

import numpy as np
from scipy.special import betaincinv

from judge.calibration.maps.labels import Labels
from judge.calibration.maps.signals import Floats, Mask
from judge.stats.grouped import effective_count, mean_and_error

CONFIDENCE = 0.9
CANDIDATES = 40


def lowest_threshold(target: float, labels: Labels, agreed: Mask, held_out: Floats, served: Floats) -> float | None:
    """Fixed-sequence testing, as in Learn then Test, which needs no correction for trying many thresholds.

    It starts where the confidences themselves promise the clearest result, and lowers the threshold until the first
    that fails. `agreed` and `held_out` come from maps that never saw the label. The map that is `served` can put a
    whole block of equal scores on the other side of a threshold, so the items that it would decide must pass too.
    """
    eligible = served[served >= 0.5]
    if not len(eligible):
        return None
    candidates = np.unique(np.quantile(eligible, np.linspace(0, 1, CANDIDATES + 1), method="lower"))[::-1]
    # Halfway to the next confidence seen, so that rounding cannot move an item across.
    seen = np.unique(np.concatenate([served, held_out, [0.0]]))
    promise = [_promise(target, served[served >= least], labels.weight[served >= least]) for least in candidates]
    shown = None
    for least in candidates[np.argmax(promise) :]:
        threshold = max(float(least + seen[seen < least][-1]) / 2, 0.5)
        decided = served >= threshold
        if any(lower_bound(agreed[chosen], labels[chosen]) < target for chosen in (decided, held_out >= threshold)):
            break
        shown = threshold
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
