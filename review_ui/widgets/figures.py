"""Tables, figures and charts for the owner's pages. Every string that they are given is shown as text."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any

import streamlit as st

from judge.core.estimate import Estimate
from judge.core.glossary import Style, format_number, format_range
from judge.core.scale import Score
from review_ui.widgets.text import escape

Cell = str | tuple[str, str]
"""Text, or text with small print beneath it."""
_COLOURS = ["#1f5fa8", "#b35a00"]


def answer(score: Score | None) -> str:
    if isinstance(score, bool):
        return "yes" if score else "no"
    return "–" if score is None else f"{score:.3g}" if isinstance(score, float) else str(score)


def when(moment: datetime | None) -> str:
    return f"{moment:%Y-%m-%d %H:%M} UTC" if moment else ""


def dollars(usd: float | None) -> str:
    return "unknown" if usd is None else "under $0.01" if 0 < usd < 0.01 else f"${usd:,.2f}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def figure(estimate: Estimate | None, style: Style = "number") -> tuple[str, str]:
    """The value with its range, or with why there is none."""
    if estimate is None:
        return "", ""
    if estimate.value is None:
        return "unknown", estimate.reason or ""
    return format_number(estimate.value, style), format_range(estimate, style).replace(" ", "\N{NO-BREAK SPACE}")


def show_table(headers: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
    head = "".join(f"<th>{escape(header)}</th>" for header in headers)
    body = "".join(f"<tr>{''.join(f'<td>{_cell(cell)}</td>' for cell in row)}</tr>" for row in rows)
    st.html(f'<div class="cj-table"><table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>')


def show_figures(figures: Mapping[str, Cell]) -> None:
    """Large, side by side, each under its title."""
    shown = "".join(f"<div><small>{escape(title)}</small>{_cell(cell)}</div>" for title, cell in figures.items())
    st.html(f'<div class="cj-figures">{shown}</div>')


def show_heading(title: str, badge: str = "", tone: str = "quiet") -> None:
    """`tone` is good, fair, bad or quiet."""
    mark = f'<span class="cj-badge cj-tone-{tone}">{escape(badge)}</span>' if badge else ""
    st.html(f'<div class="cj-heading"><h4 dir="auto">{escape(title)}</h4>{mark}</div>')


def show_trend(
    rounds: Sequence[str], series: Mapping[str, Sequence[Estimate]], style: Style, axis: tuple[float, float]
) -> None:
    """Each series has an estimate for each round."""
    points = [
        {"round": name, "series": title, "shown": " ".join(figure(each, style)).replace(" ", ", range ", 1)}
        | each.model_dump(include={"value", "low", "high"})
        for title, estimates in series.items()
        for name, each in zip(rounds, estimates, strict=True)
        if each.value is not None
    ]
    if not points:
        return
    scale = {"domain": axis, "clamp": True}
    numbers = {"format": ".0%" if style == "percent" else "~g", "tickCount": 3}
    up: dict[str, Any] = {"type": "quantitative", "title": None, "scale": scale, "axis": numbers}
    names = {"labelAngle": 0, "labelOverlap": "parity", "labelFlush": False, "labelLimit": 80}
    legend = {"title": None, "orient": "top", "labelLimit": 300, "symbolOpacity": 1}
    spec = {
        "height": 150 if len(series) == 1 else 260,
        "encoding": {
            "x": {"field": "round", "type": "ordinal", "sort": list(rounds), "title": None, "axis": names},
            "color": {
                "field": "series",
                "scale": {"domain": list(series), "range": _COLOURS},
                "legend": legend if len(series) > 1 else None,
            },
            "tooltip": [{"field": "round", "title": "Round"}, {"field": "shown", "title": "Estimate"}],
        },
        "layer": [
            {
                "mark": {"type": "rule", "strokeWidth": 7, "strokeCap": "round", "opacity": 0.25},
                "encoding": {"y": {"field": "low", **up}, "y2": {"field": "high"}},
            },
            {"mark": {"type": "line", "point": True}, "encoding": {"y": {"field": "value", **up}}},
        ],
    }
    st.vega_lite_chart(points, spec, width="stretch")


def _cell(cell: Cell) -> str:
    text, detail = (cell, "") if isinstance(cell, str) else cell
    return f"<bdi>{escape(text)}</bdi>" + (f'<small dir="auto">{escape(detail)}</small>' if detail else "")
