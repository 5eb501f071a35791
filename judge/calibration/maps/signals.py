"""What a map may read of some grades, as arrays. Never the producing model or tags, which would hide a regression."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from judge.core.grade import CriterionGrade, Grade, Signal
from judge.core.rubric import Rubric
from judge.core.scale import Scale, level_key

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]

_UNSCORED = CriterionGrade()


@cache
def level_values(scale: Scale) -> Floats:
    """What each level is worth. Categories are numbered in order."""
    return np.array(
        [scale.number(level) for level in scale.levels] if scale.numeric else range(len(scale.levels)), float
    )


@dataclass(frozen=True)
class Answers:
    """The judge's own answers to one criterion, a row for each grade."""

    scored: Mask
    split: Mask
    score: Floats
    """As in `level_values`."""
    level: Indices


class Signals:
    """Each column is read from the grades once, however many maps and folds use it."""

    def __init__(self, rubric: Rubric, grades: Sequence[Grade | None]) -> None:
        self.scales = rubric.scales
        self._criteria = [grade.criteria if grade and not grade.error else {} for grade in grades]
        self._answers: dict[str, Answers] = {}
        self._expected: dict[tuple[str, str | None], Floats] = {}
        self._probabilities: dict[tuple[str, str | None], Floats] = {}

    def answers(self, criterion: str) -> Answers:
        if criterion not in self._answers:
            scale = self.scales[criterion]
            given = [criteria.get(criterion, _UNSCORED) for criteria in self._criteria]
            values = level_values(scale)
            worth: dict[object, float] = dict(zip(scale.levels, values.tolist(), strict=True))
            score = np.array([worth.get(answer.score, answer.score) for answer in given], float)
            scored = ~np.isnan(score)
            level = np.searchsorted((values[:-1] + values[1:]) / 2, score, side="right")
            self._answers[criterion] = Answers(scored, np.array([answer.split for answer in given], bool), score, level)
        return self._answers[criterion]

    def members(self, criterion: str, rows: Indices) -> list[str | None]:
        """The panel members that answered, or None alone for a single judge."""
        names = {name for row in rows.tolist() for name in self._criteria[row].get(criterion, _UNSCORED).members or ()}
        return [name for name in sorted(names) if len(names) > 1] or [None]

    def expected(self, criterion: str, member: str | None = None) -> Floats:
        """NaN where there is no score."""
        if (criterion, member) not in self._expected:
            number = self.scales[criterion].number
            self._expected[criterion, member] = np.array(
                [
                    np.nan if said.score is None else number(said.score) if said.expected is None else said.expected
                    for said in self._said(criterion, member)
                ]
            )
        return self._expected[criterion, member]

    def probabilities(self, criterion: str, member: str | None = None) -> Floats:
        """A column for each level. A plain score is certain, a fraction is shared, and no score is even odds."""
        if (criterion, member) not in self._probabilities:
            scale = self.scales[criterion]
            column = {level_key(level): index for index, level in enumerate(scale.levels)}
            masses = np.zeros((len(self._criteria), len(column)))
            for row, said in enumerate(self._said(criterion, member)):
                for key, mass in _masses(said).items():
                    if key in column:
                        masses[row, column[key]] = mass
            masses[masses.sum(axis=1) == 0] = 1.0
            self._probabilities[criterion, member] = masses / masses.sum(axis=1, keepdims=True)
        return self._probabilities[criterion, member]

    def _said(self, criterion: str, member: str | None) -> Sequence[Signal]:
        answers = [criteria.get(criterion, _UNSCORED) for criteria in self._criteria]
        return answers if member is None else [(answer.members or {}).get(member, _UNSCORED) for answer in answers]


def _masses(said: Signal) -> dict[str, float]:
    if said.score is None:
        return {}
    if said.probabilities:
        return said.probabilities
    if isinstance(said.score, float):
        whole, part = divmod(said.score, 1)
        return {level_key(int(whole)): 1 - part, level_key(int(whole) + 1): part}
    return {level_key(said.score): 1.0}
