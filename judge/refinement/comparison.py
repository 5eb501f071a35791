"""What a trial's evidence says: how well each side follows the reviewers, and on which items they part.

Each side is calibrated by its own straight line. The error that such a line leaves is 1 - r², so comparing the
correlations compares the calibrated errors, without the noise of fitting two lines to a few labels. A version that
is merely kinder or harsher gains nothing.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from judge.core.scale import Scale
from judge.core.trial import Change, Comparison, Evidence
from judge.stats.agreement import Codes, Floats
from judge.stats.columns import codes, likeliest, verdict
from judge.stats.correlation import Linearised, correlation

MIN_ITEMS = 20
MIN_GROUPS = 10
_FOLDS = 5
METHOD = "correlation with reviewers"


class Sides(NamedTuple):
    active: Linearised
    candidate: Linearised

    @property
    def gain(self) -> Linearised:
        return self.candidate - self.active

    def comparison(self) -> Comparison:
        return Comparison(
            active=self.active.estimate(METHOD),
            candidate=self.candidate.estimate(METHOD),
            gain=self.gain.estimate("paired difference of correlations", limit=2),
        )


class Compared(NamedTuple):
    sides: Sides
    fixed: list[Change]
    broken: list[Change]


def compare(evidence: Sequence[Evidence], criterion: str, scale: Scale) -> Compared | None:
    """None with too few labels, or where the reviewers gave every item the same answer."""
    every_group = codes(entry.group for entry in evidence)
    entries = [entry for entry in evidence if criterion in entry.criteria]
    groups = every_group[[criterion in entry.criteria for entry in evidence]]
    if len(entries) < MIN_ITEMS or len(set(groups)) < MIN_GROUPS:
        return None
    answers = [entry.criteria[criterion] for entry in entries]
    human, *judges = np.array([(a.human, a.active, a.candidate) for a in answers]).transpose(1, 0, 2)
    if not np.ptp(human, axis=0).any():
        return None
    weights = np.array([entry.weight for entry in entries])
    sides = Sides(*(correlation(human, judge, weights, groups, int(every_group.max()) + 1) for judge in judges))
    truth = _verdicts(scale, human)
    active, candidate = (_calibrated(human, judge, weights, groups) for judge in judges)
    before, after = _verdicts(scale, active) == truth, _verdicts(scale, candidate) == truth

    def changes(positions: Codes) -> list[Change]:
        return [
            Change(
                item_id=entries[at].item_id,
                content_hash=entries[at].content_hash,
                criterion=criterion,
                human=likeliest(scale, human[at].tolist()),
                active=likeliest(scale, active[at].tolist()),
                candidate=likeliest(scale, candidate[at].tolist()),
            )
            for at in positions
        ]

    return Compared(sides, changes(np.flatnonzero(after & ~before)), changes(np.flatnonzero(before & ~after)))


def _calibrated(human: Floats, judge: Floats, weights: Floats, groups: Codes) -> Floats:
    """Each item is predicted by a rising line fitted to other groups."""
    predicted = np.empty_like(human)
    for fold in range(_FOLDS):
        held = groups % _FOLDS == fold
        shares = np.where(held, 0, weights) / weights[~held].sum() if not held.all() else weights / weights.sum()
        centred = judge - shares @ judge
        slope = (shares @ (centred * human)).sum() / max((shares @ centred**2).sum(), 1e-9)
        predicted[held] = shares @ human + max(slope, 0) * centred[held]
    return predicted


def _verdicts(scale: Scale, rows: Floats) -> Codes:
    """Equal verdicts get equal numbers."""
    if not scale.numeric:
        return np.asarray(rows.argmax(axis=1))
    numbers = np.array([scale.number(level) for level in scale.levels])
    nearest = np.searchsorted((numbers[1:] + numbers[:-1]) / 2, rows[:, 0], side="right")
    return np.asarray(codes(verdict(scale, [number]) for number in numbers)[nearest])
