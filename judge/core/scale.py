"""The answers that a criterion allows, and what each is worth. Judges and reviewers share one scale."""

import math
from dataclasses import dataclass
from typing import Literal

Kind = Literal["ordinal", "yes_no", "category", "pair"]
Level = bool | int | str
Score = Level | float
"""A level, or a fraction between two: imported scores and a panel's mean may be fractional."""

_YES_NO = {"true": True, "yes": True, "y": True, "1": True, "false": False, "no": False, "n": False, "0": False}
_SHARE_OF_A = {"a": 1.0, "tie": 0.5, "b": 0.0}
_OTHER_WAY_ROUND: dict[Level, Level] = {"a": "b", "b": "a"}


def level_key(level: Level) -> str:
    """How a level is spelt as a key of `probabilities`: "4", "true", "billing"."""
    return str(level).lower() if isinstance(level, bool) else str(level)


def turned(level: Level, swapped: bool = True) -> Level:
    """From a pair's stored order to the order shown, and back."""
    return _OTHER_WAY_ROUND.get(level, level) if swapped else level


@dataclass(frozen=True)
class Scale:
    kind: Kind
    levels: tuple[Level, ...]
    """Lowest first: (1, ..., 5), (False, True), ("b", "tie", "a"), or the categories as written."""
    pass_at: int | None = None

    @property
    def numeric(self) -> bool:
        return self.kind != "category"

    @property
    def gates(self) -> bool:
        """Whether an answer on this scale passes or fails."""
        return self.kind == "yes_no" or self.pass_at is not None

    @property
    def bounds(self) -> tuple[float, float]:
        return self.number(self.levels[0]), self.number(self.levels[-1])

    def read(self, written: object) -> Level:
        """The level that a person or model wrote ("4", 4.0, "Yes", "Billing"). Raises ValueError off the scale."""
        score = self.read_score(written)
        if isinstance(score, float):
            raise ValueError(self._off_scale(written))
        return score

    def read_score(self, written: object) -> Score:
        """Like `read`, but a fraction between an ordinal scale's ends is a score too."""
        text = str(written).strip().casefold()
        if self.kind == "ordinal":
            low, high = self.bounds
            if (number := _as_number(text)) is not None and low <= number <= high:
                return int(number) if number.is_integer() else number
        elif self.kind == "yes_no":
            if (answer := _YES_NO.get(text.removesuffix(".0"))) is not None:
                return answer
        else:
            for level in self.levels:
                if str(level).casefold() == text:
                    return level
        raise ValueError(self._off_scale(written))

    def holds(self, level: Level) -> bool:
        # By key, because True == 1 in Python.
        return level_key(level) in map(level_key, self.levels)

    def number(self, score: Score) -> float:
        """An ordinal's own value; 1 for yes and 0 for no; for a pair, the share that `a` wins."""
        return _SHARE_OF_A[str(score)] if self.kind == "pair" else float(score)

    def nearest(self, score: Score) -> Level:
        """The level of a score, with fractions rounded half up."""
        return math.floor(score + 0.5) if isinstance(score, float) else score

    def passes(self, score: Score) -> bool | None:
        """None where the scale has no pass mark."""
        if self.kind == "yes_no":
            return bool(score)
        return None if self.pass_at is None else int(self.nearest(score)) >= self.pass_at

    def expected(self, probabilities: dict[str, float]) -> float:
        return sum(self.number(level) * probabilities.get(level_key(level), 0.0) for level in self.levels)

    def describe(self) -> str:
        if self.kind == "ordinal":
            return f"{self.levels[0]} to {self.levels[-1]}"
        return "yes or no" if self.kind == "yes_no" else ", ".join(map(str, self.levels))

    def _off_scale(self, written: object) -> str:
        return f"{str(written)[:40]!r} is not on the scale ({self.describe()})"


def _as_number(text: str) -> float | None:
    try:
        return float(text)
    except ValueError:
        return None
