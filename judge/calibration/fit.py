"""Fit a calibration, and decide on held-out labels whether it should replace what is served."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from judge.calibration.maps.evidence import cross_validate, errors, fit_and_test, labels_to_test, served_held_out
from judge.calibration.maps.labels import MIN_GROUPS, MIN_ITEMS, Labels, collect, group_hash
from judge.calibration.maps.prediction import Prediction
from judge.calibration.maps.signals import Mask, Signals
from judge.calibration.reading import language_of
from judge.core.calibration import Calibration, CriterionCalibration
from judge.core.observation import Observation
from judge.core.rubric import Rubric
from judge.language import assumed_language, language_name
from judge.stats.grouped import grouped_mean

CASCADE_AGREEMENT = 0.8
"""What a cascade's early stage must show where the rubric sets no `min_agreement`."""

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
    better, reasons = False, {}
    for (criterion, language), labels in collect(rubric, observations, signals).items():
        key = criterion, language
        if not labels.enough:
            reasons[key] = _too_few(labels)
            continue
        old = maps.get(key)
        new, held_out = fit_and_test(criterion, language, signals, labels, target)
        if old and old.labels_hash == new.labels_hash:
            reasons[key] = "No label is new, so nothing changes."
        elif old and old.corrects and _stays(rubric, old, held_out, signals, labels, unseen):
            # It now counts as weighed against these labels, or fitting again would replace it untested.
            maps[key] = old.model_copy(update={"labels_hash": new.labels_hash})
            reasons[key] = "The calibration in use does better on held-out labels, so it stays."
        else:
            reasons[key] = new.reason = _describe(rubric, new, labels)
            maps[key] = new
            better |= _improves(rubric, new, old)
    return Calibration(
        rubric=rubric.name,
        rubric_version=rubric.version,
        judge=judge,
        better=better,
        reason=_summary(rubric, reasons, any_unknown=not all(map(language_of, observations))),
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


def _stays(
    rubric: Rubric, old: CriterionCalibration, new: Prediction, signals: Signals, labels: Labels, unseen: Mask
) -> bool:
    """Whether the served map has the lower held-out error. In two cases it must be clearly lower.

    A threshold should rest on the newest labels. And where groups that the served map knows have gained items, its
    stand-in learns from those too, which flatters it.
    """
    served, tested = served_held_out(old, signals, labels, unseen), labels_to_test(labels)
    tested = tested[served.calibrated[tested.row]]
    if not len(tested.row):
        return False
    lead = grouped_mean(errors(new, tested) - errors(served, tested), tested.weight, tested.group, method="paired")
    flattered = old.evidence is not None and (~unseen[labels.rows]).sum() > old.evidence.items
    return ((lead.low if flattered or _uses_threshold(rubric) else lead.value) or 0.0) > 1e-12


def _uses_threshold(rubric: Rubric) -> bool:
    return rubric.min_agreement is not None or rubric.judge.mode == "cascade"


def _improves(rubric: Rubric, new: CriterionCalibration, old: CriterionCalibration | None) -> bool:
    """Going back to the raw judge counts too, and so does a threshold, gained or lost, where the rubric uses one."""
    uses_threshold = _uses_threshold(rubric)
    return any(each.corrects or (uses_threshold and each.threshold is not None) for each in (new, old) if each)


def _describe(rubric: Rubric, fitted: CriterionCalibration, labels: Labels) -> str:
    """The figures behind it are in the map's evidence."""
    count, by_model = len(labels.rows), len(labels[~labels.human].rows)
    items = f"{count:,} labelled items" + (f", {by_model:,} of them model-labelled" if by_model else "")
    if not labels.human.any():
        items = f"{count:,} model-labelled items"
    text = f"No better than the raw judge on {items}, so its own scores stand."
    if fitted.corrects:
        text = f"Better than the raw judge on {items}.{_ONE_SIDED[fitted.one_sided]}"
    if (target := rubric.min_agreement) and fitted.evidence:
        if (decided := fitted.evidence.decided.value) is None:
            return f"{text} People's labels do not show {target:.0%} agreement yet."
        text += f" It decides {decided:.0%} of items at {target:.0%} agreement or more."
    return text


def _too_few(labels: Labels) -> str:
    if len(labels.rows) < MIN_ITEMS:
        return f"Too few labels: {len(labels.rows)} of the {MIN_ITEMS} items needed."
    return f"Too few groups to test on: label items from {MIN_GROUPS} or more, besides the rubric's examples."


def _summary(rubric: Rubric, reasons: dict[tuple[str, str], str], *, any_unknown: bool) -> str:
    """Each outcome once, after the criteria and language that it holds for, unless that is all of them."""
    if not reasons:
        return f"Too few labels: no item that this judge scored has one, and {MIN_ITEMS} must."
    criteria = defaultdict(list)
    for (criterion, language), reason in reasons.items():
        criteria[language, reason].append(criterion)
    assumed, sentences = assumed_language(rubric), []
    usual = all(language == assumed for language, _ in criteria)
    for (language, reason), names in criteria.items():
        which = "" if len(names) == len(rubric.criteria) else f"for {', '.join(names)}"
        scope = which if usual else f"{which} in {language_name(language)}".strip()
        sentences.append(f"{scope[0].upper()}{scope[1:]}: {reason[0].lower()}{reason[1:]}" if scope else reason)
    if any_unknown:
        sentences.append(f"Items of unknown language count as {language_name(assumed)}.")
    return " ".join(sentences)
