"""What is believed about a judge before any label. With 50 labels, this matters as much as the model.

Slopes are log odds for each standard deviation of a signal. The labels reweigh these beliefs, and soon outweigh them.
"""

from itertools import product

import numpy as np
from numpy.typing import NDArray

from judge.calibration.maps.cumulative import Prior

STRENGTHS = {0.5: 0.25, 1.0: 0.35, 2.0: 0.2, 4.0: 0.1, 8.0: 0.06, 16.0: 0.04}
"""The judge's overall slope, and its chance. 1 is a correlation with one reviewer of about 0.5, and 4 of 0.9."""
BORROWING = {0.0: 0.4, 0.5: 0.6}
"""The share of that slope which comes from the judge's scores on related criteria, and its chance."""
IRREGULARITY = {(0.35, 0.1, 0.02): 0.85, (1.0, 0.4, 0.4): 0.15}
"""How far members differ, other criteria have slopes of their own, and curves bend; and its chance."""
USELESS, CONTRARY = 0.05, 0.01
"""The odds that the judge's scores say nothing, and that they may point the wrong way."""


def beliefs(signals: NDArray[np.float64], members: int, bends: int) -> list[Prior]:
    """For the slopes of standardised `signals`, of which the first `members` are this criterion's, then of bends.

    Another criterion is related as far as the judge's scores on the two move together, which takes no labels.
    """
    count = signals.shape[1]
    is_own = np.arange(count + bends) < members
    is_bend = np.arange(count + bends) >= count
    is_other = ~is_own & ~is_bend
    own = is_own / max(signals[:, :members].sum(axis=1).std(), 0.7 * np.sqrt(members))
    related = is_other * np.pad(signals.T @ (signals @ own[:count]) / len(signals), (0, bends))
    related /= max(np.abs(related).sum(), 1.0)
    borrowed = related - own * np.abs(related).sum()
    among_members = (np.diag(is_own * 1.0) - np.outer(is_own, is_own) / members) / members
    among_others = np.diag(is_other * 3.0) / max(count - members, 3)
    floor = 1e-4 * np.eye(count + bends)

    priors = []
    for share, irregular in product(BORROWING, IRREGULARITY):
        member_spread, other_spread, bend_spread = irregular
        direction = own + share * borrowed
        shape = 0.4**2 * np.outer(direction, direction) + 0.2**2 * np.outer(borrowed, borrowed) + floor
        shape += member_spread**2 * among_members + other_spread**2 * among_others + np.diag(bend_spread**2 * is_bend)
        priors += [
            Prior(strength * direction, strength**2 * shape, chance * BORROWING[share] * IRREGULARITY[irregular])
            for strength, chance in STRENGTHS.items()
        ]
    nothing = np.zeros(count + bends)
    return [*priors, Prior(nothing, 25 * floor, USELESS), Prior(nothing, np.diag(1 + 8.0 * is_own), CONTRARY)]
