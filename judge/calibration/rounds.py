"""Draw a round: spend its reviews where they tell most, and record what its estimates will need."""

from collections.abc import Mapping, Sequence

import numpy as np

from judge.calibration.frame import Frame, describe
from judge.core.base import fingerprint
from judge.core.calibration import Calibration
from judge.core.errors import BadInput
from judge.core.observation import Observation
from judge.core.round import Design, Draw, Forecast
from judge.core.rubric import Rubric
from judge.stats.sampling import chances, line_up, systematic_sample

FRAME_LIMIT = 10_000
"""A larger population is stood in for by a simple random sample of this size."""


def draw_round(
    rubric: Rubric,
    frame: Sequence[Observation],
    *,
    population: int,
    size: int,
    seed: int,
    calibrations: Mapping[str, Calibration],
) -> tuple[list[Draw], Design]:
    """One sample for all of the rubric's criteria, in review order. `calibrations` is by judge."""
    if size < 1 or not frame:
        raise BadInput("a round needs a size of at least 1, and at least one item to draw from")
    # The draw must not depend on the order in which a database returned the rows.
    frame = sorted(frame, key=lambda seen: (seen.item.item_id or "", seen.content_hash))
    return draw_described(frame, describe(rubric, frame, calibrations), population=population, size=size, seed=seed)


def draw_described(
    observations: Sequence[Observation], frame: Frame, *, population: int, size: int, seed: int
) -> tuple[list[Draw], Design]:
    """`draw_round`, from a frame that is described already."""
    rng = np.random.default_rng(seed % 2**64)
    count = len(observations)
    probabilities = chances(frame.variances, frame.languages, size)
    # A producer too small for a draw of its own would only break up the order of the forecasts.
    producers = np.where(np.bincount(frame.producers, probabilities)[frame.producers] >= 1, frame.producers + 1, 0)
    rows = systematic_sample(probabilities, line_up(frame.forecasts, frame.languages, producers, rng), rng)

    draws = [
        Draw(
            item_id=observations[row].item.item_id or observations[row].content_hash,
            content_hash=observations[row].content_hash,
            probability=probabilities[row] * min(1.0, count / population),
            stratum=frame.languages[row],
        )
        for row in rows
    ]
    forecasts: dict[str, dict[str, Forecast]] = {}
    for (criterion, figure), column in zip(frame.columns, frame.forecasts.T.round(5), strict=True):
        forecast = Forecast(mean=column.mean(), drawn=column[rows].tolist())
        forecasts.setdefault(criterion, {})[figure] = forecast
    return draws, Design(
        frame=count,
        drawn=[draw_key(draw) for draw in draws],
        forecasts=forecasts,
        trait_shares=frame.traits.mean(axis=0).tolist(),
        traits=[np.flatnonzero(own).tolist() for own in frame.traits[rows]],
    )


def draw_key(draw: Draw) -> str:
    """How a design names an item. It holds no id, so it outlives the item's erasure."""
    return fingerprint(draw.item_id, draw.content_hash)[:12]
