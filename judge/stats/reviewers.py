"""Reviewers compared with each other, on the items that several of them answered."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtr

from judge.core.agreement import AlternativeAnnotator
from judge.core.estimate import Estimate
from judge.stats.agreement import Codes, Floats
from judge.stats.grouped import grouped_mean, grouped_share, mean_and_error
from judge.stats.pairs import Pairs

EXPERT_MARGIN = 0.2
_FEWEST_REVIEWERS = 3
_FEWEST_SHARED_ITEMS = 30
_FALSE_DISCOVERIES = 0.05


@dataclass(frozen=True)
class Ratings:
    """Arrays with an entry for each review. An item's reviews share its weight and group."""

    answers: Floats
    reviewers: Codes
    items: Codes
    weights: Floats
    groups: Codes

    def __getitem__(self, chosen: Codes | NDArray[np.bool_]) -> Self:
        return type(self)(**{field.name: getattr(self, field.name)[chosen] for field in fields(self)})

    @cached_property
    def colleagues(self) -> Codes:
        """For each review, how many others its item has."""
        return np.bincount(self.items)[self.items] - 1

    @cached_property
    def colleagues_mean(self) -> Floats:
        totals = np.bincount(self.items, self.answers)[self.items]
        return (totals - self.answers) / np.maximum(self.colleagues, 1)

    def shared_by(self, reviewer: int) -> Codes:
        return np.flatnonzero((self.reviewers == reviewer) & (self.colleagues > 0))

    def colleagues_giving(self, answers: Floats) -> Codes:
        """For each review, how many others of its item gave the answer in the same place of `answers`."""
        counts = np.zeros(len(answers), dtype=np.intp)
        for level in np.unique(self.answers):
            gave = self.answers == level
            counts += (answers == level) * (np.bincount(self.items, gave)[self.items] - gave).astype(np.intp)
        return counts


def colleague_pairs(ratings: Ratings, scale: Floats) -> Pairs | None:
    """Each review with each other review of its item, weighted as in Krippendorff's coincidence matrix."""
    if not ratings.colleagues.any():
        return None
    levels = np.unique(ratings.answers)
    counts = np.array([ratings.colleagues_giving(np.full(len(ratings.answers), level)) for level in levels])
    other, review = np.nonzero(counts)
    weights = ratings.weights[review] * counts[other, review] / ratings.colleagues[review]
    own, items = ratings.answers[review], len(np.unique(ratings.items[review]))
    return Pairs(own, own, levels[other], weights, ratings.groups[review], scale, items)


def severity(ratings: Ratings, reviewer: int) -> Estimate:
    """Compared on the same items, so a reviewer who happened to get bad outputs does not look harsh."""
    method = "mean difference from colleagues on the same items"
    shared = ratings.shared_by(reviewer)
    if not len(shared):
        return Estimate.undefined("Nobody else reviewed the same items.", method=method)
    offsets = ratings.answers[shared] - ratings.colleagues_mean[shared]
    return grouped_mean(offsets, ratings.weights[shared], ratings.groups[shared], method=method)


def alternative_annotator(
    ratings: Ratings, judge: Floats, *, ordinal: bool, margin: float = EXPERT_MARGIN
) -> AlternativeAnnotator:
    """The test of Calderon, Reichart and Dror (2025), with weights and groups. `judge` has an entry for each review.

    Each reviewer in turn is left out, and competes with the judge to be closer to the item's remaining reviews.
    """
    method = "alternative annotator test"
    shared = [ratings.shared_by(reviewer) for reviewer in np.unique(ratings.reviewers)]
    shared = [reviews for reviews in shared if len(reviews) >= _FEWEST_SHARED_ITEMS]
    if len(shared) < _FEWEST_REVIEWERS:
        reason = f"It needs {_FEWEST_REVIEWERS} reviewers who each share {_FEWEST_SHARED_ITEMS} items with a colleague."
        unknown = Estimate.undefined(reason, method=method)
        return AlternativeAnnotator(winning_rate=unknown, advantage=unknown, margin=margin)

    if ordinal:
        # The distance to the colleagues' mean ranks two answers as the root mean squared distance to each of them does.
        lead = np.abs(ratings.answers - ratings.colleagues_mean) - np.abs(judge - ratings.colleagues_mean)
    else:
        lead = (ratings.colleagues_giving(judge) - ratings.colleagues_giving(ratings.answers)).astype(float)
    lead = np.sign(lead.round(9))

    p_values = [_chance_of_lead(lead[own], ratings[own], margin) for own in shared]
    winning_rate = _discoveries(np.array(p_values)) / len(shared)
    tested = np.concatenate(shared)
    equal_say = np.concatenate([ratings.weights[own] / ratings.weights[own].sum() for own in shared])
    advantage = grouped_share(lead[tested] >= 0, equal_say, ratings.groups[tested], method=method)
    counted = "A count of reviewers, so it has no interval."
    return AlternativeAnnotator(
        winning_rate=Estimate(value=winning_rate, n=len(shared), method=method, reason=counted),
        advantage=advantage,
        passed=winning_rate >= 0.5,
        margin=margin,
    )


def _chance_of_lead(lead: Floats, ratings: Ratings, margin: float) -> float:
    """The one-sided p-value against the judge trailing this reviewer by `margin` or more."""
    mean, error, freedom = mean_and_error(lead, ratings.weights, ratings.groups)
    return float(stdtr(freedom, -(mean + margin) / max(error, 1e-12))) if freedom else 1.0


def _discoveries(p_values: Floats) -> int:
    """How many the procedure of Benjamini and Yekutieli (2001) rejects."""
    ranks = np.arange(1, len(p_values) + 1)
    thresholds = _FALSE_DISCOVERIES * ranks / len(ranks) / (1 / ranks).sum()
    return int(ranks[np.sort(p_values) <= thresholds].max(initial=0))
