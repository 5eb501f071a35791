"""Observations with exactly the judge scores and reviews that a test names."""

from dataclasses import replace

from judge.core.grade import CriterionGrade
from tests.support.simulated import ORDINAL, simulate


def scored(pairs, rubric=ORDINAL, **options):
    """One observation for each (judge score, human score)."""
    return [
        replace(
            seen,
            grade=seen.grade.model_copy(update={"criteria": {"quality": CriterionGrade(score=judged)}}),
            reviews=[seen.reviews[0].model_copy(update={"score": human})],
        )
        for seen, (judged, human) in zip(simulate(rubric, len(pairs), **options), pairs, strict=True)
    ]


def with_reviews(observations, **fields):
    return [
        replace(seen, reviews=[review.model_copy(update=fields) for review in seen.reviews]) for seen in observations
    ]
