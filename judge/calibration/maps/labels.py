"""The reviews of one criterion in one language, as arrays, and the folds that keep their groups apart."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np
lazy from sklearn.model_selection import GroupKFold

from judge.calibration.maps.signals import Floats, Indices, Mask, Signals
from judge.calibration.reading import answers_to, example_groups, language_of
from judge.core.base import fingerprint
from judge.core.observation import Observation
from judge.core.rubric import Rubric
from judge.language import assumed_language
from judge.stats.columns import sampling_weights

MIN_ITEMS = 15
MIN_GROUPS = 5
FOLDS = 5


@dataclass(frozen=True)
class Labels:
    """An entry for each review."""

    row: Indices
    """Which observation it belongs to."""
    level: Indices
    group: Indices
    repeats: Floats
    """How many reviews the item has."""
    weight: Floats
    """Its part in a figure: the item's sampling weight, shared among its reviews."""
    human: Mask
    sampled: Mask
    testable: Mask
    """False in a group that holds one of the rubric's examples, since the judge was shown the answer."""

    def __getitem__(self, chosen: Mask) -> Self:
        return type(self)(*(getattr(self, field.name)[chosen] for field in fields(self)))

    @property
    def rows(self) -> Indices:
        return np.unique(self.row)

    @property
    def information(self) -> Floats:
        """Its part in a fit. Reviews of one item share about half of what the judge missed, so each adds less."""
        return 2 / (self.repeats + 1)

    @property
    def enough(self) -> bool:
        return len(self.rows) >= MIN_ITEMS and len(np.unique(self.group[self.testable])) >= MIN_GROUPS

    def folds(self) -> Iterator[tuple[Self, Indices]]:
        """Labels to fit on, each with the rows that they leave out."""
        groups = self.group[self.testable]
        for _, held_out in GroupKFold(FOLDS).split(groups, groups=groups):
            tested = np.isin(self.group, groups[held_out])
            yield self[~tested], np.unique(self.row[tested])


def group_hash(observation: Observation) -> str:
    return fingerprint(observation.group)[:10]


def collect(rubric: Rubric, observations: Sequence[Observation], signals: Signals) -> dict[tuple[str, str], Labels]:
    """Labels by criterion and language. Skips, settlements and items that the judge did not score are left out."""
    group = np.unique([group_hash(observation) for observation in observations], return_inverse=True)[1]
    examples, assumed = example_groups(rubric, observations), assumed_language(rubric)
    testable = np.array([observation.group not in examples for observation in observations], bool)
    weight = sampling_weights(observations)
    found = defaultdict(list)
    for criterion in rubric.criteria:
        for row in np.flatnonzero(signals.answers(criterion).scored).tolist():
            for review in answers_to(criterion, observations[row]):
                found[criterion, language_of(observations[row]) or assumed].append((row, review))

    labels = {}
    for (criterion, language), entries in found.items():
        rows = np.array([row for row, _ in entries])
        reviews = [review for _, review in entries]
        repeats = np.bincount(rows)[rows].astype(float)
        labels[criterion, language] = Labels(
            row=rows,
            level=np.array([rubric.scales[criterion].levels.index(review.score) for review in reviews]),
            group=group[rows],
            repeats=repeats,
            weight=weight[rows] / repeats,
            human=np.array([review.by == "human" for review in reviews]),
            sampled=np.array([review.by == "human" and review.round_id is not None for review in reviews]),
            testable=testable[rows],
        )
    return labels
