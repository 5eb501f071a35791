"""One criterion's reviews beside the judge's answers, as arrays with an entry for each review."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from judge.calibration.apply import Prediction
from judge.calibration.maps.signals import Mask
from judge.calibration.reading import answers_to, judge_answer
from judge.core.grade import CriterionGrade
from judge.core.observation import Observation
from judge.core.scale import Scale, Score, level_key
from judge.stats.agreement import Codes, Floats
from judge.stats.pairs import Pairs
from judge.stats.reviewers import Ratings


@dataclass(frozen=True)
class Sample:
    """Items with only the reviews that count, and what each item weighs."""

    observations: Sequence[Observation]
    weights: Sequence[float]
    """Of the item's reviews that count in a round. Any other review weighs 1."""


@dataclass(frozen=True)
class Comparison:
    scale: Scale
    observations: Sequence[Observation]
    reviewers: list[str]
    """The codes in `ratings` are positions in these two lists."""
    ratings: Ratings
    by_person: Mask
    in_round: Mask
    score: Floats
    """The judge's. Like the next two, it is NaN where the judge gave none."""
    level: Floats
    pass_chance: Floats
    passed: Mask
    waived: Mask
    """Where the judge said that the criterion does not apply."""

    @classmethod
    def of(cls, sample: Sample, criterion: str, scale: Scale) -> Self:
        rows = [
            (index, review)
            for index, observation in enumerate(sample.observations)
            for review in answers_to(criterion, observation)
        ]
        items = np.array([index for index, _ in rows], dtype=np.intp)
        reviewers, reviewer_codes = _coded([review.reviewer for _, review in rows])
        ratings = Ratings(
            answers=np.array([position(scale, review.score) for _, review in rows]),
            reviewers=reviewer_codes,
            items=items,
            weights=np.array([sample.weights[index] if review.round_id else 1.0 for index, review in rows]),
            groups=_coded([seen.group for seen in sample.observations])[1][items],
        )
        by_person = np.array([review.by == "human" for _, review in rows], dtype=bool)
        in_round = np.array([review.round_id is not None for _, review in rows], dtype=bool)
        judged = [_raw(scale, judge_answer(criterion, observation)) for observation in sample.observations]
        score, level, chance, passed = np.reshape(judged, (-1, 4))[items].T
        waived = np.array([_waives(criterion, seen) for seen in sample.observations], dtype=bool)[items]
        answers = score, level, chance, passed == 1, waived
        return cls(scale, sample.observations, reviewers, ratings, by_person, in_round, *answers)

    def calibrated(self, prediction: Prediction, rows: Codes) -> Self:
        """The same reviews beside calibrated scores. `rows` gives each observation's row in the prediction."""
        rows = rows[self.ratings.items]
        # An ordinal's expected score is rounded like a raw one. Halfway between a and b is a toss-up, not a tie.
        score = level = self.positions[prediction.probabilities[rows].argmax(axis=1)]
        if self.scale.numeric:
            score = prediction.expected[rows]
        if self.scale.kind == "ordinal":
            level = np.floor(score + 0.5)
        chances = prediction.pass_probability
        chance = np.full(len(rows), np.nan) if chances is None else chances[rows]
        score, level, chance = np.where(self.waived, np.nan, [score, level, chance])
        changed = replace(self, score=score, level=level, pass_chance=chance, passed=chance >= 0.5)
        return changed.where(prediction.calibrated[rows] | self.waived)

    def where(self, chosen: Mask) -> Self:
        arrays = ("ratings", "by_person", "in_round", "score", "level", "pass_chance", "passed", "waived")
        return replace(self, **{name: getattr(self, name)[chosen] for name in arrays})

    def scored(self) -> Self:
        return self.where(~np.isnan(self.score))

    def failures(self) -> Self:
        """The failing reviews of what the judge answered. "Not applicable" lets an output through, so it is a miss."""
        return self.where(~self.reviewer_passed & (self.waived | ~np.isnan(self.score)))

    @property
    def items(self) -> int:
        return len(np.unique(self.ratings.items))

    @property
    def positions(self) -> Floats:
        return np.array([position(self.scale, level) for level in self.scale.levels])

    @property
    def reviewer_passed(self) -> Mask:
        return self.ratings.answers >= (1 if self.scale.pass_at is None else self.scale.pass_at)

    def pairs(self) -> Pairs:
        ratings = self.ratings
        return Pairs(
            self.score, self.level, ratings.answers, ratings.weights, ratings.groups, self.positions, self.items
        )


def position(scale: Scale, score: Score | None) -> float:
    """A score as a number. For categories it is the place in the list, and only equality means anything."""
    if score is None:
        return np.nan
    return scale.number(score) if scale.numeric else scale.levels.index(score)


def _raw(scale: Scale, answer: CriterionGrade | None) -> tuple[float, ...]:
    if answer is None or answer.score is None:
        return (np.nan,) * 4
    passed = bool(scale.passes(answer.score))
    chance = float(passed)
    if answer.probabilities:
        chance = sum(answer.probabilities.get(level_key(level), 0) for level in scale.levels if scale.passes(level))
    return position(scale, answer.score), position(scale, scale.nearest(answer.score)), chance, passed


def _waives(criterion: str, observation: Observation) -> bool:
    answer = observation.grade.criteria.get(criterion) if observation.grade else None
    return answer is not None and answer.unscored == "not_applicable"


def _coded(names: list[str]) -> tuple[list[str], Codes]:
    distinct = sorted(set(names))
    code = {name: index for index, name in enumerate(distinct)}
    return distinct, np.array([code[name] for name in names], dtype=np.intp)
