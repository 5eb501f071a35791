"""Has a mean moved? The last few rounds are set against all before them, with a stated rate of false alarms a year.

A window-limited likelihood-ratio scan (Lai, 1995) that starts itself (Hawkins, Qiu and Kang, 2003): the baseline is
estimated, its error is part of the test, and it grows with each quiet round.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri, stdtr

from judge.stats.agreement import Codes, Floats

ROUNDS_A_YEAR = 52
WINDOWS = {1: 0.05, 2: 0.1, 3: 0.7, 6: 0.1, 12: 0.05}
"""Lengths in rounds, each with its share of the false alarms. Most goes to noticing within three rounds."""
MIN_BEFORE, MIN_AFTER = 40, 10


@dataclass(frozen=True)
class Shift:
    size: float
    error: float
    z: float
    start: int
    """The first round of the window."""
    n: int
    alarm: bool


def latest_shift(values: Floats, weights: Floats, rounds: Codes, false_alarms: float) -> Shift | None:
    """The window, ending with the last round, that differs most surely. None with too few values to compare."""
    last = int(rounds.max(initial=0))
    shifts = [
        shift
        for length, share in WINDOWS.items()
        if (shift := shift_since(values, weights, rounds, last - length + 1, false_alarms * share / ROUNDS_A_YEAR))
    ]
    return max(shifts, key=lambda shift: (shift.alarm, abs(shift.z)), default=None)


def shift_since(values: Floats, weights: Floats, rounds: Codes, start: int, level: float) -> Shift | None:
    """A two-sided test of independent values, with their pooled spread and skew."""
    after = rounds >= start
    if after.sum() < MIN_AFTER or (~after).sum() < MIN_BEFORE:
        return None
    contrast = np.where(after, weights / weights[after].sum(), -weights / weights[~after].sum())
    size = float(contrast @ values)
    centred = values - np.where(after, values[after].mean(), values[~after].mean())
    spread, reach = float(np.sqrt(centred @ centred / (len(values) - 2))), float(np.sqrt(contrast @ contrast))
    if abs(size) < 1e-9:
        return Shift(0.0, spread * reach, 0.0, start, int(after.sum()), alarm=False)
    z = float(-ndtri(max(stdtr(len(values) - 2, -abs(size) / max(spread * reach, 1e-9)), 1e-300)))
    # A few rare failures in one round are likelier than the normal curve says (Wilson and Hilferty, 1931).
    skew = np.sign(size) * np.mean(centred**3) / max(spread, 1e-9) ** 3 * np.sum(contrast**3) / reach**3
    if skew > 1e-6:
        z = min(z, float(6 / skew * (np.cbrt(1 + skew * z / 2) - 1) + skew / 6))
    return Shift(size, spread * reach, float(np.sign(size) * z), start, int(after.sum()), bool(z > -ndtri(level / 2)))
