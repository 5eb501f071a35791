"""Answers of any kind as rows of numbers: a single column for a numeric scale, and one for each category."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence

import numpy as np

from judge.core.grade import Grade
from judge.core.observation import Observation
from judge.core.review import Review
from judge.core.scale import Level, Scale, Score, level_key
lazy from judge.stats.agreement import Codes, Floats  # Serving a calibration must not load SciPy.

Row = list[float]


def score_row(scale: Scale, score: Score) -> Row:
    return [scale.number(score)] if scale.numeric else [float(level == score) for level in scale.levels]


def judge_row(scale: Scale, grade: Grade | None, criterion: str) -> Row | None:
    answer = grade.criteria.get(criterion) if grade else None
    if answer is None or answer.score is None:
        return None
    if answer.expected is not None:
        return [answer.expected]
    if answer.probabilities and not scale.numeric:
        return [answer.probabilities.get(level_key(level), 0.0) for level in scale.levels]
    return score_row(scale, answer.score)


def human_answers(reviews: Iterable[Review], criterion: str) -> list[Level]:
    """An owner's last word is left out, as it is from agreement."""
    return [
        review.score
        for review in reviews
        if review.criterion == criterion and review.score is not None and review.by == "human" and not review.settles
    ]


def human_row(scale: Scale, reviews: Iterable[Review], criterion: str) -> Row | None:
    rows = [score_row(scale, score) for score in human_answers(reviews, criterion)]
    return [sum(column) / len(rows) for column in zip(*rows, strict=True)] or None


def likeliest(scale: Scale, row: Row) -> Level:
    if not scale.numeric:
        return scale.levels[row.index(max(row))]
    return min(reversed(scale.levels), key=lambda level: abs(scale.number(level) - row[0]))


def verdict(scale: Scale, row: Row) -> Level:
    """Pass or fail where the scale has a pass mark, and otherwise the level."""
    level = likeliest(scale, row)
    return bool(scale.passes(level)) if scale.gates else level


def span(scale: Scale) -> float:
    return scale.bounds[1] - scale.bounds[0] if scale.numeric else 1.0


def codes(names: Iterable[Hashable]) -> Codes:
    seen: dict[Hashable, int] = {}
    return np.array([seen.setdefault(name, len(seen)) for name in names], dtype=np.intp)


def sampling_weights(observations: Sequence[Observation]) -> Floats:
    """Inverse chances, scaled to average 1 in each round, so that a busy week does not drown a quiet one."""
    weights = np.ones(len(observations))
    rounds = defaultdict(list)
    for position, observation in enumerate(observations):
        if observation.draw:
            weights[position] = 1 / observation.draw.probability
            rounds[observation.draw.round_id].append(position)
    for positions in rounds.values():
        weights[positions] /= weights[positions].mean()
    return weights
