"""A one-sided test that may be looked at after every round, for ever, without raising its error rate.

Error spending (Lan and DeMets, 1983): each look may use only the part of the error budget that has come due since
the last one. The sum over any number of looks, at any spacing, is then at most the budget. Unlike a betting or
mixture test, it pays nothing for looks that are never taken, which matters with 50 reviews a week.
"""

from functools import lru_cache

import numpy as np
from scipy.optimize import brentq
from scipy.special import ndtr

from judge.stats.agreement import Floats

PLANNED_ITEMS = 400
"""Eight rounds of 50: about as long as a team will wait for an answer."""
SPENT_AS_PLANNED = 0.9
"""The share of the budget that is due by then. The rest keeps a slow trial alive."""
UNREACHABLE = 8.0
_GRID_POINTS = 400


def share_due(items: int) -> float:
    """The cubic spending function of Kim and DeMets (1987), with a tail that never quite runs out."""
    progress = items / PLANNED_ITEMS
    return SPENT_AS_PLANNED * progress**3 if progress <= 1 else 1 - (1 - SPENT_AS_PLANNED) / progress


@lru_cache(maxsize=4096)
def critical_value(looks: tuple[tuple[int, float], ...]) -> float:
    """The z that the last of `looks` must reach. Each is the total of items so far, and the error budget at the time.

    Follows the paths of a Brownian motion that crossed at no earlier look (Armitage, McPherson and Rowe, 1969).
    """
    edges, mass = np.zeros(2), np.ones(1)
    previous, critical = 0, UNREACHABLE
    for items, error_rate in looks:
        positions, step, spread = (edges[1:] + edges[:-1]) / 2, np.sqrt(items - previous), np.sqrt(items)
        due = error_rate * (share_due(items) - share_due(previous))
        critical = _bound(positions, mass, step, due, spread) / spread
        edges = np.linspace(-6, critical, _GRID_POINTS) * spread
        mass = np.diff(ndtr((edges[:, None] - positions) / step) @ mass)
        previous = items
    return float(critical)


def _bound(positions: Floats, mass: Floats, step: float, due: float, spread: float) -> float:
    def overspend(bound: float) -> float:
        return float(ndtr((positions - bound) / step) @ mass) - due

    if overspend(UNREACHABLE * spread) >= 0:
        return UNREACHABLE * spread
    return float(brentq(overspend, 0, UNREACHABLE * spread))
