"""From a fitted map to what a reviewer would say, and to the verdict that may be given on it."""

from dataclasses import dataclass
from functools import cache
from typing import Literal, Self

import numpy as np

from judge.calibration.maps.categories import fit_category, predict_category
from judge.calibration.maps.labels import Labels
from judge.calibration.maps.ordered import fit_ordered, predict_ordered, sweep
from judge.calibration.maps.signals import Floats, Indices, Mask, Signals, level_values
from judge.core.calibration import CriterionCalibration, OrderedMap
from judge.core.scale import Scale


@dataclass(frozen=True)
class Prediction:
    """What a reviewer would say about one criterion, a row for each grade."""

    scale: Scale
    scored: Mask
    """False where the judge gave no score. Such rows hold even odds."""
    calibrated: Mask
    """False where no map applies. Such rows hold the judge's own answer."""
    probabilities: Floats
    """A column for each of the scale's levels."""
    expected: Floats
    """The expected human score. Meaningless for categories."""

    @classmethod
    def raw(cls, criterion: str, signals: Signals) -> Self:
        scale, scored = signals.scales[criterion], signals.answers(criterion).scored
        probabilities = signals.probabilities(criterion).copy()
        expected = probabilities @ level_values(scale)
        if scale.numeric:
            expected[scored] = signals.expected(criterion)[scored]
        return cls(scale, scored, np.zeros_like(scored), probabilities, expected)

    def fill(self, rows: Indices, probabilities: Floats) -> None:
        self.calibrated[rows] = True
        self.probabilities[rows] = probabilities
        self.expected[rows] = probabilities @ level_values(self.scale)

    @property
    def pass_probability(self) -> Floats | None:
        """None where the scale has no pass mark."""
        return chance_of_passing(self.scale, self.probabilities) if self.scale.gates else None


@dataclass(frozen=True)
class Verdicts:
    """What would be served for some rows, before `min_agreement` has its say."""

    outcome: Indices
    """As in `outcomes`. Without a pass mark there is nothing to overturn, so it is the judge's own level."""
    confidence: Floats
    """The chance that a reviewer gives that outcome; 0 where a person is needed anyway."""
    judge_stands: Mask
    needs_person: Mask


@cache
def outcomes(scale: Scale) -> Indices:
    """What judge and reviewer must share to agree, by level: pass (1) or fail (0), else the level itself."""
    return np.array([scale.passes(level) for level in scale.levels] if scale.gates else range(len(scale.levels)), int)


def chance_of_passing(scale: Scale, probabilities: Floats) -> Floats:
    return np.minimum(probabilities @ outcomes(scale), 1.0)


def fit_map(criterion: str, language: str | None, signals: Signals, labels: Labels) -> CriterionCalibration:
    """A map with its limits, as yet untested. Sampling weights play no part: rounds draw on the signals alone."""
    scale = signals.scales[criterion]
    if not scale.numeric:
        return CriterionCalibration(
            criterion=criterion, language=language, map=fit_category(criterion, signals, labels)
        )
    ordered = fit_ordered(criterion, signals, labels)
    fitted = CriterionCalibration(criterion=criterion, language=language, map=ordered)
    if scale.gates:
        fitted.one_sided = _one_sided(ordered, criterion, signals, labels.rows)
        fitted.lowest_covered = float(signals.answers(criterion).score[labels.row].min())
    return fitted


def _one_sided(
    ordered: OrderedMap, criterion: str, signals: Signals, rows: Indices
) -> Literal["passes", "fails"] | None:
    """Tried on every level, and on the labelled items, since a judge's probabilities may never reach a scale's end."""
    scale, given = signals.scales[criterion], signals.answers(criterion).level[rows]
    levels = chance_of_passing(scale, sweep(ordered, criterion, level_values(scale))) >= 0.5
    items = chance_of_passing(scale, predict_ordered(ordered, signals, rows)) >= 0.5
    if levels.all() or (items.all() and given.min() == 0):
        return "passes"
    if not levels.any() or (not items.any() and given.max() == len(levels) - 1):
        return "fails"
    return None


def run_map(fitted: CriterionCalibration, signals: Signals, rows: Indices) -> Floats:
    if isinstance(fitted.map, OrderedMap):
        return predict_ordered(fitted.map, signals, rows)
    return predict_category(fitted.map, fitted.criterion, signals, rows)


def verdicts(fitted: CriterionCalibration, signals: Signals, rows: Indices, probabilities: Floats) -> Verdicts:
    """Calibration never makes a check that cannot fail, nor one that cannot pass."""
    scale, answers = signals.scales[fitted.criterion], signals.answers(fitted.criterion)
    judged = outcomes(scale)[answers.level[rows]]
    judge_stands, needs_person = np.zeros((2, len(rows)), bool)
    outcome, chances = judged, probabilities
    if scale.gates:
        passing = chance_of_passing(scale, probabilities)
        uncovered = (judged == 0) & (passing >= 0.5) & (answers.score[rows] < (fitted.lowest_covered or 0.0))
        judge_stands = uncovered | (not fitted.corrects or fitted.one_sided is not None)
        needs_person = (judged == 1) & (fitted.corrects and fitted.one_sided == "fails")
        outcome, chances = np.where(judge_stands, judged, passing >= 0.5), np.column_stack([1 - passing, passing])
    confidence = np.where(needs_person | answers.split[rows], 0.0, chances[np.arange(len(rows)), outcome])
    return Verdicts(outcome, confidence, judge_stands, needs_person)
