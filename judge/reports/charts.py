"""Where the marks of a chart go. The template draws them, so that labels are escaped like any other text."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from judge.core.estimate import Estimate

_MOST_LABELS = 5
_LONGEST_LABEL = 12


class Bar(NamedTuple):
    """A figure and its interval, in percent of an axis."""

    value: float
    low: float
    high: float
    zero: float | None

    @classmethod
    def of(cls, estimate: Estimate, start: float, end: float) -> Self:
        def place(number: float | None) -> float:
            number = estimate.value if number is None else number
            return round(100 * min(max(((number or 0) - start) / (end - start), 0), 1), 1)

        return cls(place(None), place(estimate.low), place(estimate.high), place(0) if start < 0 < end else None)


class Point(NamedTuple):
    """In percent of the plot, from its top left corner."""

    x: float
    y: float
    low: float
    high: float


class Series(NamedTuple):
    name: str
    points: list[Point]


class Tick(NamedTuple):
    at: float
    label: str


@dataclass(frozen=True)
class Plot:
    series: list[Series]
    across: list[Tick]
    up: list[Tick]
    across_title: str = ""
    diagonal: bool = False


def over_time(
    labels: Sequence[str], series: dict[str, list[Estimate]], axis: tuple[float, float], show: Callable[[float], str]
) -> Plot | None:
    """Each series has an estimate for each label. None where there is no trend to see."""
    places = [(index + 0.5) / len(labels) for index in range(len(labels))]
    # Side by side, so that one series' intervals do not hide another's.
    nudge = min(0.012, 0.25 / max(len(labels), 1))
    drawn = [
        _series(name, [(place + order * nudge, each) for place, each in zip(places, estimates, strict=True)], axis)
        for order, (name, estimates) in enumerate(series.items())
    ]
    if len(labels) < 2 or not any(each.points for each in drawn):
        return None
    labelled = range(len(labels) - 1, -1, -math.ceil(len(labels) / _MOST_LABELS))
    across = [Tick(round(100 * places[index], 1), _short(labels[index])) for index in labelled]
    return Plot([each for each in drawn if each.points], across, _ticks(axis, show))


def against_diagonal(series: dict[str, list[tuple[float, Estimate]]], across_title: str) -> Plot:
    """Shares against shares."""
    up = _ticks((0, 1), "{:.0%}".format)
    drawn = [_series(name, points, (0, 1)) for name, points in series.items() if points]
    return Plot(drawn, [Tick(100 - tick.at, tick.label) for tick in up], up, across_title, diagonal=True)


def _series(name: str, points: list[tuple[float, Estimate]], axis: tuple[float, float]) -> Series:
    bars = [(place, Bar.of(estimate, *axis)) for place, estimate in points if estimate.value is not None]
    return Series(name, [Point(round(100 * at, 1), *(round(100 - end, 1) for end in bar[:3])) for at, bar in bars])


def _ticks(axis: tuple[float, float], show: Callable[[float], str]) -> list[Tick]:
    return [Tick(100 - 25 * step, show(axis[0] + (axis[1] - axis[0]) * step / 4)) for step in range(5)]


def _short(label: str) -> str:
    return label if len(label) <= _LONGEST_LABEL else f"{label[: _LONGEST_LABEL - 1]}…"
