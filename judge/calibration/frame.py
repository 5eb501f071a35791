"""A frame: the items that a sample stands for, as arrays of what is known of them before any review."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from judge.calibration.apply import Prediction, predict
from judge.calibration.figures import figures
from judge.core.calibration import Calibration
from judge.core.observation import Observation
from judge.core.rubric import Rubric
from judge.language import assumed_language
from judge.stats.sampling import Codes, Floats

MAX_TRAITS = 40
RAW_TRUST = 0.5
"""How much of a difference in raw scores reviewers are expected to see. Fresh reviews correct it."""


@dataclass(frozen=True)
class Frame:
    columns: list[tuple[str, str]]
    """The criterion and figure of each column of `forecasts` and `variances`."""
    forecasts: Floats
    variances: Floats
    """Of one review around the forecast."""
    languages: Codes
    producers: Codes
    traits: NDArray[np.bool_]

    def take(self, rows: Codes) -> Frame:
        arrays = {name: array[rows] for name, array in vars(self).items() if name != "columns"}
        return replace(self, **arrays)


def describe(
    rubric: Rubric,
    observations: Sequence[Observation],
    calibrations: Mapping[str, Calibration],
    criteria: Sequence[str] | None = None,
) -> Frame:
    """Forecast each item's reviews: by its judge's calibration, else by its raw grade, else as an average item."""
    rows_by_judge = defaultdict(list)
    for row, seen in enumerate(observations):
        rows_by_judge[seen.grade.judge if seen.grade and seen.grade.judge in calibrations else ""].append(row)
    by_judge = [
        (rows, predict(calibrations.get(judge), rubric, [observations[row].grade for row in rows]))
        for judge, rows in rows_by_judge.items()
    ]
    columns, forecasts, variances = [], [], []
    for name in criteria or rubric.criteria:
        for figure, worth in figures(rubric.scales[name]).items():
            calibrated, variance, raw = np.empty((3, len(observations)))
            for rows, predictions in by_judge:
                calibrated[rows], variance[rows], raw[rows] = _read(predictions[name], np.array(list(worth.values())))
            forecast, variance = _filled(calibrated, variance, raw)
            columns.append((name, figure))
            forecasts.append(forecast)
            variances.append(variance)
    shape, assumed = (len(columns), len(observations)), assumed_language(rubric)
    return Frame(
        columns,
        forecasts=np.reshape(forecasts, shape).T,
        variances=np.reshape(variances, shape).T,
        languages=_codes([seen.item.language or assumed for seen in observations]),
        producers=_codes([(seen.item.model, seen.item.model_b) for seen in observations]),
        traits=_traits(observations),
    )


def _read(prediction: Prediction, worth: Floats) -> tuple[Floats, Floats, Floats]:
    """A figure's calibrated forecast, its variance and the raw judge's score, with NaN where there is none."""
    forecast = raw = prediction.probabilities @ worth
    variance = np.maximum(prediction.probabilities @ worth**2 - forecast**2, 0)
    if prediction.scale.numeric:
        # For a pass rate too, the expected score tells more than the judge's own verdict.
        low, high = prediction.scale.bounds
        raw = (prediction.expected - low) / (high - low)
    return np.where(prediction.calibrated, forecast, np.nan), variance, np.where(prediction.scored, raw, np.nan)


def _filled(forecast: Floats, variance: Floats, raw: Floats) -> tuple[Floats, Floats]:
    """Uncalibrated items are centred on the calibrated ones, and taken to vary as much as all of those do."""
    calibrated = ~np.isnan(forecast)
    centre, spread = 0.5, 1.0
    if calibrated.any():
        centre, spread = forecast[calibrated].mean(), variance[calibrated].mean() + forecast[calibrated].var()
    forecast[~calibrated], variance[~calibrated] = centre, spread
    if (only_raw := ~calibrated & ~np.isnan(raw)).any():
        forecast[only_raw] += RAW_TRUST * (raw[only_raw] - raw[only_raw].mean())
    return forecast, variance


def _codes(values: Sequence[object]) -> Codes:
    numbers: dict[object, int] = {}
    return np.array([numbers.setdefault(value, len(numbers)) for value in values], dtype=np.intp)


def _traits(observations: Sequence[Observation]) -> NDArray[np.bool_]:
    """A column for each of the facts that split the items most evenly."""
    facts = [_facts(seen) for seen in observations]
    counts = Counter(fact for own in facts for fact in own)
    telling = [fact for fact, count in counts.items() if 0.01 <= count / len(facts) <= 0.99]
    telling.sort(key=lambda fact: (abs(counts[fact] - len(facts) / 2), fact))
    rows = [[fact in own for fact in telling[:MAX_TRAITS]] for own in facts]
    return np.array(rows, dtype=bool).reshape(len(facts), min(len(telling), MAX_TRAITS))


def _facts(seen: Observation) -> set[str]:
    item, grade = seen.item, seen.grade
    return {
        f"language {item.language}",
        f"model {item.model}",
        f"model_b {item.model_b}",
        f"judge {grade.judge}" if grade and not grade.error else "ungraded",
        *(f"tag {tag}" for tag in item.tags),
    }
