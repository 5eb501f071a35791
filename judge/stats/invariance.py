"""Whether a change to the input moves results by more than the target varies from one repeat to the next."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

SHUFFLES = 1999


class Likeness(NamedTuple):
    """One case: which of its results are the same. The first `originals` come from the unchanged input."""

    same: Sequence[Sequence[bool]]
    originals: int

    @property
    def own(self) -> float:
        """How often two repeats of the unchanged input agree."""
        count = self.originals
        agreeing = sum(sum(row[:count]) for row in self.same[:count]) - count
        return agreeing / (count * (count - 1)) if count > 1 else 1.0

    @property
    def varies(self) -> bool:
        """Whether repeats of one input ever differ. Where none do, any difference comes from the change."""
        same, count = np.asarray(self.same), self.originals
        return not (same[:count, :count].all() and same[count:, count:].all())


def chance_of_disagreement(cases: Sequence[Likeness]) -> float:
    """The p-value of a permutation test that deals each case's results between the two inputs at random.

    The statistic is the energy distance (Székely and Rizzo, 2013), squared and summed over cases, so that one
    case that flips outright is not lost among others that wobble.
    """
    random = np.random.default_rng(0)
    totals = np.zeros(SHUFFLES + 1)
    for case in cases:
        same = np.asarray(case.same, dtype=float)
        if same.all():
            continue
        changed = len(same) - case.originals
        sides = np.repeat([1 / case.originals, -1 / changed], [case.originals, changed])
        dealt = np.vstack([sides, random.permuted(np.tile(sides, (SHUFFLES, 1)), axis=1)])
        totals += np.maximum(((dealt @ same) * dealt).sum(axis=1), 0) ** 2
    return float((totals >= totals[0] - 1e-9).mean())
