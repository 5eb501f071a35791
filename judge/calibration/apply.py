"""Serve a calibration. This path needs numpy alone."""

import gc
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from judge.calibration.maps.prediction import Prediction, Verdicts, chance_of_passing, run_map, verdicts
from judge.calibration.maps.signals import Floats, Indices, Mask, Signals, level_values
from judge.core.calibration import Calibration, CriterionCalibration
from judge.core.grade import Calibrated, Grade
from judge.core.rubric import Rubric
from judge.core.scale import Scale, level_key
from judge.language import assumed_language

__all__ = ["Prediction", "calibrate", "is_sure", "predict"]


@contextmanager
def _collector_paused() -> Iterator[None]:
    """A bulk copy makes many objects and no cycles. Searching them for cycles took twice as long as making them."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


@_collector_paused()
def calibrate(calibration: Calibration | None, rubric: Rubric, grades: Sequence[Grade]) -> list[Grade]:
    """Copies with `calibrated`, `unsure` and `calibration` filled in, ready for `decide`.

    Call it without a calibration too: under `min_agreement`, an answer that no evidence backs is `unsure`.
    """
    signals = Signals(rubric, grades)
    calibrated: list[dict[str, Calibrated]] = [{} for _ in grades]
    unsure = {name: signals.answers(name).scored.copy() for name in _held_to_agreement(rubric) if rubric.min_agreement}
    applied = np.zeros(len(grades), bool)
    for fitted, rows, probabilities in _run(calibration, rubric, signals, grades):
        served = verdicts(fitted, signals, rows, probabilities)
        applied[rows] = True
        if fitted.criterion in unsure:
            unsure[fitted.criterion][rows] = ~_sure(fitted, served)
        if fitted.corrects:
            answers = _calibrated(rubric.scales[fitted.criterion], probabilities, served)
            for row, answer in zip(rows.tolist(), answers, strict=True):
                calibrated[row][fitted.criterion] = answer

    doubts = {name: mask.tolist() for name, mask in unsure.items()}
    copies = []
    for row, grade in enumerate(grades):
        criteria = dict(grade.criteria)
        for name, given in grade.criteria.items():
            found, doubted = calibrated[row].get(name), name in doubts and doubts[name][row]
            if found is not given.calibrated or doubted != given.unsure:
                criteria[name] = given.model_copy(update={"calibrated": found, "unsure": doubted})
        used = calibration.id if calibration and applied[row] else None
        copies.append(grade.model_copy(update={"criteria": criteria, "calibration": used}))
    return copies


def predict(calibration: Calibration | None, rubric: Rubric, grades: Sequence[Grade | None]) -> dict[str, Prediction]:
    """What a reviewer would say, as arrays in the order of the grades."""
    signals = Signals(rubric, grades)
    predictions = {name: Prediction.raw(name, signals) for name in rubric.criteria}
    for fitted, rows, probabilities in _run(calibration, rubric, signals, grades):
        if fitted.corrects:
            predictions[fitted.criterion].fill(rows, probabilities)
    return predictions


def is_sure(calibration: Calibration | None, rubric: Rubric, grade: Grade) -> bool | None:
    """Whether a cascade may stop at this grade. None where there are no labels to tell by."""
    signals = Signals(rubric, [grade])
    sure = {
        fitted.criterion: bool(_sure(fitted, verdicts(fitted, signals, rows, probabilities))[0])
        for fitted, rows, probabilities in _run(calibration, rubric, signals, [grade])
    }
    found = {sure.get(name) for name in _held_to_agreement(rubric) if signals.answers(name).scored[0]}
    return False if False in found else True if found == {True} else None


def _run(
    calibration: Calibration | None, rubric: Rubric, signals: Signals, grades: Sequence[Grade | None]
) -> Iterator[tuple[CriterionCalibration, Indices, Floats]]:
    """Each map, the rows of its own judge, rubric version and language, and their level probabilities."""
    if calibration is None:
        return
    assumed = assumed_language(rubric)
    by_language: dict[str | None, list[int]] = defaultdict(list)
    for row, grade in enumerate(grades):
        if grade and grade.judge == calibration.judge and grade.rubric_version == calibration.rubric_version:
            by_language[grade.language or assumed].append(row)
    for fitted in calibration.maps:
        if fitted.language in by_language:
            rows = np.array(by_language[fitted.language])
            rows = rows[signals.answers(fitted.criterion).scored[rows]]
            yield fitted, rows, run_map(fitted, signals, rows)


def _held_to_agreement(rubric: Rubric) -> list[str]:
    """An ordinal without a pass mark decides nothing, so it holds an item back only in a rubric with nothing else."""
    deciding = [name for name, scale in rubric.scales.items() if scale.gates or scale.kind != "ordinal"]
    return deciding or list(rubric.criteria)


def _sure(fitted: CriterionCalibration, served: Verdicts) -> Mask:
    return served.confidence >= (np.inf if fitted.threshold is None else fitted.threshold)


def _calibrated(scale: Scale, probabilities: Floats, served: Verdicts) -> list[Calibrated]:
    keys = [level_key(level) for level in scale.levels]
    scores = probabilities @ level_values(scale) if scale.numeric else np.array(keys)[probabilities.argmax(axis=1)]
    passing = chance_of_passing(scale, probabilities).tolist() if scale.gates else [None] * len(scores)
    deferrals = np.array([None, "judge", "person"])[np.where(served.needs_person, 2, served.judge_stands)]
    return [
        Calibrated(
            score=score, pass_probability=chance, probabilities=dict(zip(keys, masses, strict=True)), defers_to=to
        )
        for score, chance, masses, to in zip(
            scores.tolist(), passing, probabilities.tolist(), deferrals.tolist(), strict=True
        )
    ]
