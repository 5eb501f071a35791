"""The pieces that a report is laid out from. They hold plain text, which each format escapes in its own way."""

from collections.abc import Sequence
from dataclasses import dataclass

from judge.core.estimate import Estimate
from judge.core.glossary import Style, format_number, format_range
from judge.core.report import Verdict
from judge.core.scale import Score
from judge.reports.charts import Bar, Plot

_LONGEST_QUOTE = 500


@dataclass(frozen=True)
class Cell:
    text: str = ""
    detail: str = ""
    """In small print: an interval, an explanation, or why there is no figure."""
    is_figure: bool = False
    bar: Bar | None = None
    shade: float | None = None
    """From 0 to 1, in a heat map."""
    marked: bool = False


@dataclass(frozen=True)
class Panel:
    """Where there is a plot, the table holds the same figures for formats that cannot draw."""

    title: str
    explanation: str = ""
    headers: Sequence[str] = ()
    rows: Sequence[Sequence[Cell]] = ()
    plot: Plot | None = None
    lines: Sequence[str] = ()
    wide: bool = False


@dataclass(frozen=True)
class Section:
    title: str
    lead: str = ""
    verdict: Verdict | None = None
    headline: str = ""
    """How good the outputs are, for the first screen."""
    notes: Sequence[str] = ()
    panels: Sequence[Panel] = ()

    @property
    def rows(self) -> list[list[Panel]]:
        """Narrow panels stand two abreast."""
        rows: list[list[Panel]] = []
        for panel in self.panels:
            if rows and len(rows[-1]) == 1 and not (panel.wide or rows[-1][0].wide):
                rows[-1].append(panel)
            else:
                rows.append([panel])
        return rows


def figure(estimate: Estimate, style: Style = "number", *, axis: tuple[float, float] | None = None) -> Cell:
    """With an `axis`, the figure and its interval are drawn as well."""
    if estimate.value is None:
        return Cell("unknown", estimate.reason or "")
    bar = Bar.of(estimate, *axis) if axis else None
    return Cell(format_number(estimate.value, style), format_range(estimate, style), is_figure=True, bar=bar)


def brief(estimate: Estimate, style: Style = "number", *, axis: tuple[float, float] | None = None) -> Cell:
    """For crowded tables: without the reason why a figure is unknown."""
    return Cell("unknown") if estimate.value is None else figure(estimate, style, axis=axis)


def count(number: int) -> Cell:
    return Cell(f"{number:,}", is_figure=True)


def answer(score: Score) -> str:
    if isinstance(score, bool):
        return "yes" if score else "no"
    return f"{score:.3g}" if isinstance(score, float) else str(score)


def quote(text: str | None) -> str:
    return f"{text[:_LONGEST_QUOTE]}…" if text and len(text) > _LONGEST_QUOTE else text or ""
