"""Fit a calibration, and decide on held-out labels whether it should replace what is served."""

from collections.abc import Sequence

import numpy as np

from judge.calibration.maps.evidence import cross_validate, errors, fit_and_test, labels_to_test
from judge.calibration.maps.labels import MIN_GROUPS, MIN_ITEMS, Labels, collect, group_hash
from judge.calibration.maps.prediction import Prediction, run_map
from judge.calibration.maps.signals import Signals
from judge.core.calibration import Calibration, CriterionCalibration
from judge.core.observation import Observation
from judge.core.rubric import Rubric
from judge.stats.grouped import grouped_mean

CASCADE_AGREEMENT = 0.8
"""What a cascade's early stage must show where the rubric sets no `min_agreement`."""

_REPLACES = " The served calibration rests on other labels, and did not do clearly better on any that were new to it."
_ONE_SIDED = {
    "passes": " It would pass every judge score, so the judge's own verdict stands.",
    "fails": " It would fail every judge score, so what the judge passes goes to a person.",
    None: "",
}


def fit(
    rubric: Rubric, judge: str, observations: Sequence[Observation], served: Calibration | None = None
) -> Calibration:
    """Each criterion and language is fitted and decided apart. The fit is `better` if any of them improves."""
    observations = [
        seen
        for seen in observations
        if seen.reviews and seen.grade and (seen.grade.judge, seen.grade.rubric_version) == (judge, rubric.version)
    ]
    if served and (served.judge, served.rubric_version) != (judge, rubric.version):
        served = None
    signals = Signals(rubric, [seen.grade for seen in observations])
    maps = {(old.criterion, old.language): old for old in served.maps} if served else {}
    known = set(served.fitted_groups if served else ())
    groups = [group_hash(seen) for seen in observations]
    unseen = np.array([group not in known for group in groups], bool)

    target = rubric.min_agreement or CASCADE_AGREEMENT
    better, reasons = False, []
    for (criterion, language), labels in collect(rubric, observations, signals).items():
        old = maps.get((criterion, language))
        if not labels.enough:
            reason = _too_few(labels)
        else:
            new, held_out = fit_and_test(criterion, language, signals, labels, target)
            if old and (kept := _reason_to_keep(old, new, held_out, signals, labels[unseen[labels.row]])):
                # It now counts as weighed against these labels, or fitting again would replace it untested.
                maps[criterion, language], reason = old.model_copy(update={"labels_hash": new.labels_hash}), kept
            else:
                new.reason = _describe(rubric, new)
                maps[criterion, language] = new
                reason = new.reason + (_REPLACES if old and old.corrects and new.corrects else "")
                better |= _improves(rubric, new, old)
        reasons.append(f"{criterion} ({language or 'unknown language'}): {reason}")
    return Calibration(
        rubric=rubric.name,
        rubric_version=rubric.version,
        judge=judge,
        better=better,
        reason=" ".join(reasons) or f"Too few labels: no item that this judge scored has one, and {MIN_ITEMS} must.",
        maps=list(maps.values()),
        fitted_groups=sorted(known.union(groups)),
    )


def held_out_predictions(rubric: Rubric, observations: Sequence[Observation]) -> dict[str, Prediction]:
    """A row for each observation, predicted by a map that saw no label of its group.

    `calibrated` marks those rows. It is false for unlabelled items, the groups of the rubric's examples, and
    languages with too few labels.
    """
    signals = Signals(rubric, [seen.grade for seen in observations])
    predictions = {name: Prediction.raw(name, signals) for name in rubric.criteria}
    for (criterion, language), labels in collect(rubric, observations, signals).items():
        if labels.enough:
            for fold in cross_validate(criterion, language, signals, labels):
                predictions[criterion].fill(fold.rows, fold.probabilities)
    return predictions


def _reason_to_keep(
    old: CriterionCalibration, new: CriterionCalibration, held_out: Prediction, signals: Signals, unseen: Labels
) -> str | None:
    """Only labels that came after the served map can test it.

    Between two maps that share most of their labels, a week's reviews are close to a coin toss. So the one with more
    labels is taken unless the served one is clearly ahead.
    """
    if old.labels_hash == new.labels_hash:
        return "no label is new since the served calibration, so nothing changes."
    tested = labels_to_test(unseen)
    if not (old.corrects and new.corrects and len(tested.row)):
        return None
    before = Prediction.raw(old.criterion, signals)
    before.fill(tested.rows, run_map(old, signals, tested.rows))
    loss = grouped_mean(errors(held_out, tested) - errors(before, tested), tested.weight, tested.group, method="paired")
    if loss.low is None or loss.low <= 0:
        return None
    return f"the served calibration did clearly better on the {len(tested.rows)} items new to it, so it stays."


def _improves(rubric: Rubric, new: CriterionCalibration, old: CriterionCalibration | None) -> bool:
    """Going back to the raw judge counts too, and so does a threshold, gained or lost, where the rubric uses one."""
    uses_threshold = rubric.min_agreement is not None or rubric.judge.mode == "cascade"
    return any(each.corrects or (uses_threshold and each.threshold is not None) for each in (new, old) if each)


def _describe(rubric: Rubric, fitted: CriterionCalibration) -> str:
    evidence = fitted.evidence
    assert evidence is not None
    figures = f"held-out error is {evidence.error.value:.3g}, against the raw judge's {evidence.raw_error.value:.3g}"
    text = f"on {evidence.items} items, {figures}"
    text += f".{_ONE_SIDED[fitted.one_sided]}" if fitted.corrects else ", so the judge's own scores stand."
    if evidence.model_labelled:
        text += f" {evidence.model_labelled} of the labels are a model's."
    if rubric.min_agreement and fitted.threshold is None:
        text += f" {evidence.agreement.reason}"
    elif rubric.min_agreement:
        text += f" It decides {evidence.decided.value:.0%} of items at {rubric.min_agreement:.0%} agreement or more."
    return text


def _too_few(labels: Labels) -> str:
    if len(labels.rows) < MIN_ITEMS:
        return f"too few labels, on {len(labels.rows)} items of the {MIN_ITEMS} needed."
    return f"too few groups to test on: label items from {MIN_GROUPS} or more, besides the rubric's examples."
