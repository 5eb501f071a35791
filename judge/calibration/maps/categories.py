"""The map for categories: multinomial logistic regression that starts from trusting the judge.

A few weights say how far to trust each member, whatever the category, so categories with no label yet are still served.
Particular confusions are learnt on top, as far as the labels show them.
"""

import numpy as np
lazy from scipy.optimize import minimize

from judge.calibration.maps.labels import Labels
from judge.calibration.maps.signals import Floats, Indices, Signals
from judge.core.calibration import CategoryMap

TRUST, TRUST_SPREAD = 2.0, 3.0
"""Prior log odds in favour of the category that the judge names."""


def predict_category(fitted: CategoryMap, criterion: str, signals: Signals, rows: Indices) -> Floats:
    views = _views(criterion, fitted.members, signals, rows)
    return _probabilities(views, np.array(fitted.trust), np.array(fitted.base), np.array(fitted.confusions))


def fit_category(criterion: str, signals: Signals, labels: Labels) -> CategoryMap:
    members = signals.members(criterion, labels.rows)
    views = _views(criterion, members, signals, labels.row)
    weights, _, categories = views.shape
    truth = np.eye(categories)[labels.level]
    said = views[:-1].mean(axis=0)
    mean, spread = np.zeros(weights + categories + categories**2), np.ones(weights + categories + categories**2)
    mean[: len(members)], spread[: len(members)] = TRUST / len(members), TRUST_SPREAD / np.sqrt(len(members))

    def unpack(point: Floats) -> tuple[Floats, Floats, Floats]:
        trust, base, confusions = np.split(point, [weights, weights + categories])
        return trust, base, confusions.reshape(categories, categories)

    def loss(point: Floats) -> tuple[float, Floats]:
        probabilities = _probabilities(views, *unpack(point))
        miss = (probabilities - truth) * labels.information[:, None]
        gradient = np.concatenate([np.tensordot(views, miss, 2), miss.sum(axis=0), (said.T @ miss).ravel()])
        surprise = -labels.information @ np.log((probabilities * truth).sum(axis=1) + 1e-300)
        return float(surprise + (((point - mean) / spread) ** 2).sum() / 2), gradient + (point - mean) / spread**2

    trust, base, confusions = unpack(minimize(loss, mean, jac=True, method="L-BFGS-B", tol=1e-6).x)
    return CategoryMap(
        members=members, trust=trust.tolist(), base=base.tolist(), confusions=confusions.round(4).tolist()
    )


def _views(criterion: str, members: list[str | None], signals: Signals, rows: Indices) -> Floats:
    """Each member's probabilities, then the logarithm of their mean, which tells 0.99 from 0.999."""
    views = [signals.probabilities(criterion, member)[rows] for member in members]
    return np.array([*views, np.log(np.mean(views, axis=0) + 1e-3) / np.log(1e3)])


def _probabilities(views: Floats, trust: Floats, base: Floats, confusions: Floats) -> Floats:
    logits = np.tensordot(trust, views, 1) + base + views[:-1].mean(axis=0) @ confusions
    masses: Floats = np.exp(logits - logits.max(axis=1, keepdims=True))
    masses /= masses.sum(axis=1, keepdims=True)
    return masses
