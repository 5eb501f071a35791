"""Rounds as series to watch: the judge's scores, and how the reviewers' answers stand to them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from judge.core.observation import Observation
from judge.core.scale import Scale
from judge.stats.agreement import Codes, Floats
from judge.stats.columns import codes, human_row, judge_row


@dataclass(frozen=True)
class Series:
    """A value for each group in each round, since outputs for one input tend to move together."""

    criterion: str
    category: str | None
    values: Floats
    weights: Floats
    rounds: Codes


@dataclass(frozen=True)
class Readings:
    judge: Floats
    human: Floats
    weights: Floats
    rounds: Codes
    groups: Codes

    def since(self, start: int) -> Readings:
        kept = self.rounds >= start
        return Readings(self.judge[kept], self.human[kept], self.weights[kept], self.rounds[kept], self.groups[kept])

    def series(self, criterion: str, scale: Scale, values: Floats) -> list[Series]:
        if not len(values):
            return []
        _, first, units = np.unique(self.groups, return_index=True, return_inverse=True)
        weights = np.bincount(units, self.weights).astype(float)
        return [
            Series(
                criterion,
                None if scale.numeric else str(scale.levels[column]),
                np.bincount(units, self.weights * values[:, column]) / weights,
                weights,
                self.rounds[first],
            )
            for column in range(values.shape[1])
        ]

    def residuals(self) -> tuple[Floats, Floats]:
        """What one straight line through all rounds leaves of the reviews, and the same times the judge's score.

        The first moves when reviewers turn harsher or kinder; the second falls when they stop following the judge.
        The line is not the served calibration, which is refitted every round and would absorb a slow change.
        """
        shares = self.weights / self.weights.sum()
        judge, human = self.judge - shares @ self.judge, self.human - shares @ self.human
        variance = np.maximum(shares @ judge**2, 1e-12)
        left = human - judge * (shares @ (judge * human)) / variance
        return left, left * judge / np.sqrt(variance)


def read_outputs(rounds: Sequence[Sequence[Observation]], criterion: str, scale: Scale) -> Readings:
    """The judge's scores of each round's undrawn items where it has any, and otherwise of the drawn ones."""
    rows = [
        (position, seen, row, row)
        for position, observations in enumerate(rounds)
        for seen in [seen for seen in observations if not seen.draw] or observations
        if (row := judge_row(scale, seen.grade, criterion))
    ]
    return _readings(rows)


def read_reviews(rounds: Sequence[Sequence[Observation]], criterion: str, scale: Scale) -> Readings:
    """Only the answers that count in a round: others were not blind, or were picked by hand."""
    rows = [
        (position, seen, row, human)
        for position, observations in enumerate(rounds)
        for seen in observations
        if seen.draw
        and (row := judge_row(scale, seen.grade, criterion))
        and (human := human_row(scale, [r for r in seen.reviews if r.round_id == seen.draw.round_id], criterion))
    ]
    return _readings(rows)


def _readings(rows: Sequence[tuple[int, Observation, list[float], list[float]]]) -> Readings:
    rounds = np.array([position for position, *_ in rows], dtype=np.intp)
    weights = np.array([1 / seen.draw.probability if seen.draw else 1.0 for _, seen, *_ in rows])
    weights = weights * np.bincount(rounds)[rounds] / np.bincount(rounds, weights)[rounds]
    groups = codes((position, seen.group) for position, seen, *_ in rows)
    return Readings(np.array([row[2] for row in rows]), np.array([row[3] for row in rows]), weights, rounds, groups)
