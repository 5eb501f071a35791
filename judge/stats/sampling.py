"""Draw a small sample that tells as much as it can, with a known chance for every item."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Codes = NDArray[np.intp]

LEAST_EFFORT = 0.4
"""However sure the forecast, an item gets about this share of an equal chance. It bounds the harm of a wrong one."""
LEAST_DRAWS = 5
"""What a small language is topped up to, so that evidence about it accumulates."""
TOP_UP_BUDGET = 0.2
"""The share of a sample that topping up may take."""


def chances(variances: Floats, languages: Codes, size: int) -> Floats:
    """Each item's chance of being drawn: higher where its score is hard to foresee, and in small languages.

    `variances` has a column for each figure to be estimated. Chances follow the root of their mean, each relative to
    its column's own: Neyman's allocation, for the least sum of the figures' relative variances.
    """
    count = len(variances)
    if size >= count:
        return np.ones(count)
    variances = variances + 1e-9 if variances.size else np.ones((count, 1))
    effort = np.maximum(np.sqrt((variances / variances.mean(axis=0)).mean(axis=1)), LEAST_EFFORT)
    effort *= size / effort.sum()

    members = np.bincount(languages)
    draws = np.bincount(languages, effort)
    # At most five times its share: a handful of items must not take reviews from thousands.
    missing = np.maximum(np.minimum(np.minimum(members, LEAST_DRAWS), 5 * draws) - draws, 0)
    missing *= min(1.0, TOP_UP_BUDGET * size / max(missing.sum(), 1e-9))
    effort *= 1 + missing[languages] / draws[languages]
    return _capped(effort, size)


def _capped(effort: Floats, size: int) -> Floats:
    """Chances in proportion to effort that add up to `size`, with none above 1."""
    certain = np.zeros(len(effort), dtype=bool)
    while True:
        scaled = np.where(certain, 1.0, effort * (size - certain.sum()) / effort[~certain].sum())
        if scaled.max() <= 1:
            return scaled
        certain |= scaled > 1


def line_up(forecasts: Floats, languages: Codes, producers: Codes, rng: np.random.Generator) -> Codes:
    """An order in which neighbours are alike: by language, then producer, then forecast, with ties at random.

    The forecast runs up through one producer and down through the next (a serpentine sort), so that a draw that falls
    low in one falls high in its neighbour.
    """
    centred = forecasts - forecasts.mean(axis=0) if forecasts.size else np.zeros((len(forecasts), 1))
    direction = np.linalg.eigh(centred.T @ centred)[1][:, -1]
    position = centred @ direction * np.sign(direction[np.abs(direction).argmax()])
    _, cells = np.unique(languages * (producers.max() + 1) + producers, return_inverse=True)
    cell_languages = np.zeros(cells.max() + 1, dtype=np.intp)
    cell_languages[cells] = languages
    ranks = np.lexsort((np.bincount(cells, position) / np.bincount(cells), cell_languages)).argsort()[cells]
    shuffled = rng.permutation(len(position))
    return shuffled[np.lexsort((np.where(ranks % 2, -position, position)[shuffled], ranks[shuffled]))]


def systematic_sample(probabilities: Floats, order: Codes, rng: np.random.Generator) -> Codes:
    """Madow's systematic sample along `order`: every stretch of it gets its due number of draws, to within one.

    The draws are returned shuffled, so the first few are a simple random sample of them all.
    """
    certain = probabilities[order] >= 1
    rest = order[~certain]
    ends = np.cumsum(probabilities[rest])
    points = rng.random() + np.arange(round(probabilities[rest].sum()))
    drawn = rest[np.minimum(np.searchsorted(ends, points, side="right"), len(rest) - 1)]
    return rng.permutation(np.concatenate([order[certain], drawn]))
