"""The map for ordinal, yes/no and pair criteria: which signals it reads, and what is assumed before any label."""

from itertools import product

import numpy as np

from judge.calibration.maps.cumulative import Prior, level_probabilities, posterior
from judge.calibration.maps.labels import Labels
from judge.calibration.maps.signals import Floats, Indices, Signals
from judge.core.calibration import Curve, OrderedMap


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
    members = signals.members(criterion, labels.rows)
    sources = [(criterion, member) for member in members]
    sources += [(name, None) for name, scale in signals.scales.items() if scale.numeric and name != criterion]
    columns, shapes = [], []
    for name, member in sources:
        said = signals.expected(name, member)[labels.row]
        low, high = signals.scales[name].bounds
        seen = said[~np.isnan(said)] if not np.isnan(said).all() else np.array([low, high])
        knots = np.array([low, high])
        shape = (knots - seen.mean()) / np.hypot(seen.std(), (high - low) / 20)
        shapes.append((knots, shape))
        columns.append(np.nan_to_num(np.interp(said, knots, shape)))
    own = np.arange(len(sources)) < len(members)
    priors = [
        Prior(own * size / len(members), np.diag(np.where(own, 0.6 / len(members), rest) ** 2 * size**2), 0.0)
        for size, rest in product((0.3, 1, 3, 9), (0.1, 0.3))
    ]
    levels = len(signals.scales[criterion].levels)
    slopes, _, cuts = posterior(np.column_stack(columns), labels.level, 2 / (labels.repeats + 1), levels, priors)
    curves = [
        Curve(criterion=name, member=member, scores=knots.tolist(), effects=(shape * slope).tolist())
        for (name, member), (knots, shape), slope in zip(sources, shapes, slopes, strict=True)
    ]
    return OrderedMap(curves=curves, cuts=cuts.tolist())
