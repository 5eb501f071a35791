"""Test a map on labels that it was not fitted to, and write down the evidence."""

from dataclasses import dataclass

import numpy as np

from judge.calibration.maps.labels import MIN_ITEMS, Labels
from judge.calibration.maps.prediction import Prediction, fit_map, outcomes, run_map, verdicts
from judge.calibration.maps.signals import Floats, Indices, Mask, Signals
from judge.calibration.maps.threshold import lowest_threshold
from judge.core.base import fingerprint
from judge.core.calibration import CriterionCalibration, Evidence
from judge.core.estimate import Estimate
from judge.stats.grouped import grouped_mean, grouped_share

METHOD = "grouped cross-validation"


@dataclass(frozen=True)
class Fold:
    fitted: CriterionCalibration
    rows: Indices
    """Those left out of the fit."""
    probabilities: Floats
    base_rates: Floats


def cross_validate(criterion: str, language: str | None, signals: Signals, labels: Labels) -> list[Fold]:
    folds = []
    for training, rows in labels.folds():
        fitted = fit_map(criterion, language, signals, training)
        counts = np.bincount(training.level, training.weight, len(signals.scales[criterion].levels))
        folds.append(Fold(fitted, rows, run_map(fitted, signals, rows), counts / counts.sum()))
    return folds


def labels_to_test(labels: Labels) -> Labels:
    """People's labels where there are enough of them, and otherwise a model's too."""
    human = labels[labels.testable & labels.human]
    return human if len(human.rows) >= MIN_ITEMS else labels[labels.testable]


def errors(prediction: Prediction, labels: Labels) -> Floats:
    """Each label's Brier score; on an ordered scale, its ranked probability score, the sum of those at every cut.

    Both are proper scoring rules, so they test all that is served: the score, and the chance of each level and a pass.
    """
    misses = prediction.probabilities[labels.row] - np.eye(len(prediction.scale.levels))[labels.level]
    losses: Floats = ((misses.cumsum(axis=1) if prediction.scale.numeric else misses) ** 2).sum(axis=1)
    return losses


def fit_and_test(
    criterion: str, language: str | None, signals: Signals, labels: Labels, target: float
) -> tuple[CriterionCalibration, Prediction]:
    """The map fitted on all labels, with its evidence and threshold, and what it would serve for held-out items."""
    folds = cross_validate(criterion, language, signals, labels)
    raw, held_out, constant = (Prediction.raw(criterion, signals) for _ in range(3))
    for fold in folds:
        held_out.fill(fold.rows, fold.probabilities)
        constant.fill(fold.rows, np.tile(fold.base_rates, (len(fold.rows), 1)))
    tested = labels_to_test(labels)
    own_errors, raw_errors = errors(held_out, tested), errors(raw, tested)

    fitted = fit_map(criterion, language, signals, labels)
    fitted.corrects = bool(tested.weight @ (raw_errors - own_errors) > 0)
    fitted.threshold, decided, agreement = _threshold(fitted, folds, signals, labels, target)
    fitted.labels_hash = _labels_hash(raw, labels)
    fitted.evidence = Evidence(
        items=len(labels.rows),
        sampled=int(labels.sampled.sum()),
        other_human=int((labels.human & ~labels.sampled).sum()),
        model_labelled=int((~labels.human).sum()),
        error=_mean(own_errors, tested),
        raw_error=_mean(raw_errors, tested),
        constant_error=_mean(errors(constant, tested), tested),
        decided=decided,
        agreement=agreement,
    )
    return fitted, held_out if fitted.corrects else raw


def served_held_out(old: CriterionCalibration, signals: Signals, labels: Labels, unseen: Mask) -> Prediction:
    """What the served map says of each label, never having seen its group. `unseen` marks the rows new to it.

    For the groups that it was fitted on, a map fitted on its other labels stands in, fold by fold.
    """
    own = ~unseen[labels.row] & (labels.human | bool(old.evidence and old.evidence.model_labelled))
    prediction = Prediction.raw(old.criterion, signals)
    for _, rows in labels.folds():
        training, known = labels[own & ~np.isin(labels.row, rows)], rows[~unseen[rows]]
        if len(training.row) and len(known):
            prediction.fill(known, run_map(fit_map(old.criterion, old.language, signals, training), signals, known))
    new = labels.rows[unseen[labels.rows]]
    prediction.fill(new, run_map(old, signals, new))
    return prediction


def _threshold(
    fitted: CriterionCalibration, folds: list[Fold], signals: Signals, labels: Labels, target: float
) -> tuple[float | None, Estimate, Estimate]:
    """With the share of items that it decides and their agreement. Only people's labels can vouch for a verdict."""
    tested = labels[labels.testable & labels.human]
    size = len(signals.answers(fitted.criterion).scored)
    outcome, confidence = np.zeros(size, int), np.zeros(size)
    for fold in folds:
        given = verdicts(
            fold.fitted.model_copy(update={"corrects": fitted.corrects}), signals, fold.rows, fold.probabilities
        )
        outcome[fold.rows], confidence[fold.rows] = given.outcome, given.confidence
    agreed = outcome[tested.row] == outcomes(signals.scales[fitted.criterion])[tested.level]
    served = verdicts(fitted, signals, tested.row, run_map(fitted, signals, tested.row)).confidence
    shown = lowest_threshold(target, tested, agreed, confidence[tested.row], served)
    if shown is None:
        reason = f"People's labels do not show {target:.0%} agreement at any level of confidence."
        unknown = Estimate.undefined(reason, method=METHOD, n=len(agreed))
        return None, unknown, unknown
    threshold, decided = shown
    share = grouped_share(decided, tested.weight, tested.group, method=METHOD)
    agreement = grouped_share(agreed[decided], tested.weight[decided], tested.group[decided], method=METHOD)
    return threshold, _with_caveat(share, tested), _with_caveat(agreement, tested)


def _mean(losses: Floats, labels: Labels) -> Estimate:
    mean = grouped_mean(losses, labels.weight, labels.group, method=METHOD)
    return _with_caveat(mean.model_copy(update={"low": mean.low and max(float(mean.low), 0.0)}), labels)


def _with_caveat(estimate: Estimate, labels: Labels) -> Estimate:
    if labels.sampled.all() or estimate.reason:
        return estimate
    why = "Not all of these labels came from a round" if labels.human.all() else "Some of these are model-labelled"
    return estimate.model_copy(update={"reason": f"{why}, so the figure may not hold for all outputs."})


def _labels_hash(raw: Prediction, labels: Labels) -> str:
    """The same for the same labels in any order."""
    said = raw.expected[labels.row].round(9)
    return fingerprint(sorted(zip(said.tolist(), labels.level.tolist(), labels.human.tolist(), strict=True)))
