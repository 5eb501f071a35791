"""Draw a round from simulated observations and answer it."""

from dataclasses import replace
from datetime import UTC, datetime

from judge.calibration.rounds import draw_round
from judge.core.round import Round


def open_round(rubric, frame, *, size=50, seed=0, population=None, calibrations=None, round_id="week"):
    population = population or len(frame)
    draws, design = draw_round(
        rubric, frame, population=population, size=size, seed=seed, calibrations=calibrations or {}
    )
    return as_round(rubric, draws, design, population, round_id)


def as_round(rubric, draws, design, population, round_id="week"):
    return Round(
        id=round_id,
        name=round_id,
        rubric=rubric.name,
        rubric_version=rubric.version,
        source="production",
        population=population,
        items=draws,
        design=design,
        opened_at=datetime(2026, 1, 5, tzinfo=UTC),
    )


def answered(round, frame):
    """The drawn items in review order, with their simulated reviews counted in the round."""
    by_id = {seen.item.item_id: seen for seen in frame}
    return [with_reviews(by_id[draw.item_id], round_id=round.id) for draw in round.items]


def with_reviews(seen, **changes):
    return replace(seen, reviews=[review.model_copy(update=changes) for review in seen.reviews])
