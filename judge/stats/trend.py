"""A slow decline across runs, each step of which is too small for a gate to see."""

from collections.abc import Sequence

import numpy as np
from scipy import special

from judge.core.estimate import Estimate

MIN_RUNS = 5


def trend(values: Sequence[float | None]) -> tuple[Estimate, float]:
    """The change from first run to last along a least-squares line, and the one-sided p-value of a decline."""
    method = "least-squares line over runs"
    known = {position: value for position, value in enumerate(values) if value is not None}
    if len(known) < MIN_RUNS:
        return Estimate.undefined(f"needs {MIN_RUNS} comparable runs", method=method, n=len(known)), 1.0
    if max(known.values()) - min(known.values()) < 1e-12:
        return Estimate(value=0, low=0, high=0, n=len(known), method=method), 1.0
    times, rates = np.array(list(known)) - np.mean(list(known)), np.array(list(known.values()))
    slope, freedom = float(times @ rates / (times @ times)), len(known) - 2
    residuals = rates - rates.mean() - slope * times
    error = max(float(residuals @ residuals / freedom / (times @ times)) ** 0.5, 1e-15)
    steps = max(known) - min(known)
    change, margin = slope * steps, special.stdtrit(freedom, 0.975) * error * steps
    estimate = Estimate(value=change, low=change - margin, high=change + margin, n=len(known), method=method)
    return estimate, float(special.stdtr(freedom, slope / error))
