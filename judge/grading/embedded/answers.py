"""From the log-probabilities of one-token answers to a score on the criterion's scale."""

import math
from statistics import fmean

from judge.core.grade import CriterionGrade
from judge.core.scale import Level, Scale, level_key


def read_answer(scale: Scale, weights: list[list[float]]) -> CriterionGrade:
    """`weights` has a row for each question asked, with its answers from the lowest level to the highest."""
    chances = dict(zip(scale.levels, _chances(scale, weights), strict=True))
    probabilities = {level_key(level): chance for level, chance in chances.items()}
    score: Level = max(chances, key=chances.__getitem__)
    expected = None
    if scale.numeric:
        low, high = scale.bounds
        expected = min(high, max(low, scale.expected(probabilities)))
        if scale.kind == "ordinal":
            score = scale.nearest(expected)
    return CriterionGrade(score=score, expected=expected, probabilities=probabilities, method="token_probabilities")


def _chances(scale: Scale, weights: list[list[float]]) -> list[float]:
    if scale.kind == "category":
        return _softmax(weights[0] if len(weights) == 1 else [yes - no for no, yes in weights])
    # A liking for one position adds to the log-odds in one order what it takes away in the other.
    low, high = _softmax([fmean(column) for column in zip(*weights, strict=True)])
    if scale.kind == "pair":
        return [low, 0.0, high]
    # A binomial puts the mean that share of the way up the scale, and is widest where the model is least sure.
    steps = len(scale.levels) - 1
    return [math.comb(steps, step) * high**step * low ** (steps - step) for step in range(steps + 1)]


def _softmax(weights: list[float]) -> list[float]:
    powers = [math.exp(weight - max(weights)) for weight in weights]
    return [power / sum(powers) for power in powers]
