"""The map for ordinal, yes/no and pair criteria: a curve for each signal, summed into one hidden quality."""

from typing import NamedTuple

import numpy as np

from judge.calibration.maps.cumulative import level_probabilities, posterior
from judge.calibration.maps.labels import Labels
from judge.calibration.maps.priors import beliefs
from judge.calibration.maps.signals import Floats, Indices, Signals
from judge.core.calibration import Curve, OrderedMap

KNOTS = 11
LOGISTIC_SPREAD = np.pi / np.sqrt(3)


def predict_ordered(fitted: OrderedMap, signals: Signals, rows: Indices) -> Floats:
    quality = np.zeros(len(rows))
    for curve in fitted.curves:
        said = signals.expected(curve.criterion, curve.member)[rows]
        quality += np.where(np.isnan(said), 0.0, np.interp(said, curve.scores, curve.effects))
    return level_probabilities(np.array(fitted.cuts), quality)


def sweep(fitted: OrderedMap, criterion: str, scores: Floats) -> Floats:
    """Level probabilities for an otherwise average item that is given each of these scores."""
    own = [np.interp(scores, curve.scores, curve.effects) for curve in fitted.curves if curve.criterion == criterion]
    return level_probabilities(np.array(fitted.cuts), np.sum(own, axis=0))


def fit_ordered(criterion: str, signals: Signals, labels: Labels) -> OrderedMap:
    """Each member's score and each other criterion's get a straight line. The members' lines may bend, together."""
    members = signals.members(criterion, labels.rows)
    sources = [(criterion, member) for member in members]
    sources += [(name, None) for name, scale in signals.scales.items() if scale.numeric and name != criterion]
    bases = [
        _basis(signals.expected(name, member)[labels.row], signals.scales[name].bounds, bendable=name == criterion)
        for name, member in sources
    ]
    lines = np.column_stack([basis.at_labels[0] for basis in bases])
    bends = np.mean([basis.at_labels[1:] for basis in bases[: len(members)]], axis=0).T
    design = np.hstack([lines, bends])
    priors = beliefs(lines, len(members), bends.shape[1])
    levels = len(signals.scales[criterion].levels)
    slopes, covariance, cuts = posterior(design, labels.level, labels.information, levels, priors)

    # Doubt about the slopes makes every probability less extreme (MacKay's approximation).
    caution = 1 / np.sqrt(1 + np.pi / 8 * (design @ covariance * design).sum(axis=1).mean())
    curves = []
    for (name, member), basis, slope in zip(sources, bases, slopes[: len(bases)], strict=True):
        weights = np.array([slope, *slopes[len(bases) :] / len(members)])[: len(basis.at_knots)]
        effects = caution * weights @ basis.at_knots
        curves.append(Curve(criterion=name, member=member, scores=basis.knots.tolist(), effects=effects.tolist()))
    return OrderedMap(curves=curves, cuts=(caution * cuts).tolist())


class _Basis(NamedTuple):
    """The shapes that a curve is a weighted sum of, a row each. All average 0 over the labels."""

    knots: Floats
    at_knots: Floats
    at_labels: Floats


def _basis(said: Floats, bounds: tuple[float, float], *, bendable: bool) -> _Basis:
    """The standardised score. If `bendable`, also its square and its rank, which tells 0.99 from 0.9999."""
    known = ~np.isnan(said)
    seen = np.sort(said[known]) if known.any() else np.array(bounds)
    knots = np.union1d(bounds, seen[np.linspace(0, len(seen) - 1, KNOTS if bendable else 2).astype(int)])
    inside, span = np.clip(knots, seen[0], seen[-1]), bounds[1] - bounds[0]
    # The floor keeps a judge that barely varied in the labels from getting a steep line out of noise.
    floor = span / 20
    unit = np.hypot(seen.std(), floor)
    # Such a judge's slope is a guess, so beyond the scores seen it is counted in a usual judge's spread.
    line = (inside - seen.mean()) / unit + (knots - inside) / (unit + span / 4 * (floor / unit) ** 2)
    shapes = [line]
    if bendable:
        # Bends stay flat beyond the scores seen, so that only the line is extrapolated.
        rank = (np.searchsorted(seen, inside) + np.searchsorted(seen, inside, side="right")) / (2 * len(seen))
        straight = np.interp(inside, knots, line)
        shapes += [np.log(rank / (1 - rank)) / LOGISTIC_SPREAD - straight, straight**2 / 3]
    at_labels = np.array([np.interp(said, knots, shape) for shape in shapes])
    centres = at_labels[:, known].sum(axis=1, keepdims=True) / len(seen)
    return _Basis(knots, (np.array(shapes) - centres) * known.any(), np.where(known, at_labels - centres, 0.0))
