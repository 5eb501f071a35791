"""The calibration report as GitHub-flavoured Markdown, with tables in place of charts."""

import re
from collections.abc import Iterator, Sequence

from judge.core.report import Report
from judge.reports.layout import Cell, Panel, Section
from judge.reports.outline import outline

_BLANKS = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")
# Inline markup, then what turns a bare address into a link, then what starts a list or underlines a heading.
_MARKUP = re.compile(r"[\\`*_\[\]<>|~&#$@]|:(?=//)|(?<=www)\.|^[-+=](?!\d)", re.IGNORECASE)
_LIST_NUMBER = re.compile(r"^(\d+)([.)])(?= |$)")


def render_markdown(report: Report) -> str:
    page = outline(report)
    verdicts = [
        [escape(section.title), f"**{verdict.title}**", escape(verdict.summary), escape(verdict.action)]
        for section in page.criteria
        if (verdict := section.verdict)
    ]
    blocks = [
        f"# Can we trust the judge on {escape(page.title)}?",
        escape(" · ".join(page.facts)),
        _table(["Criterion", "Verdict", "Why", "Next"], verdicts),
        *(f"> {escape(alert)}" for alert in page.alerts),
        escape(page.basis),
        *(block for section in [*page.criteria, *page.rest] for block in _section(section)),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def escape(text: str) -> str:
    """One line that shows as it is written: it can start no link, image, tag, list or table cell."""
    return _LIST_NUMBER.sub(r"\1\\\2", _MARKUP.sub(r"\\\g<0>", _BLANKS.sub(" ", text).strip()))


def _section(section: Section) -> Iterator[str]:
    yield f"## {escape(section.title)}"
    yield escape(section.lead)
    yield escape(section.headline)
    yield "\n".join(f"- {escape(note)}" for note in section.notes)
    for panel in section.panels:
        yield from _panel(panel)


def _panel(panel: Panel) -> Iterator[str]:
    yield f"### {escape(panel.title)}"
    yield escape(panel.explanation)
    yield _table([escape(header) for header in panel.headers], [[_cell(cell) for cell in row] for row in panel.rows])
    yield from map(escape, panel.lines)


def _cell(cell: Cell) -> str:
    if not (cell.text and cell.detail):
        return escape(cell.text or cell.detail)
    return escape(f"{cell.text} ({cell.detail})" if cell.is_figure else f"{cell.text} — {cell.detail}")


def _table(headers: Sequence[str], rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [headers, ["---"] * len(headers), *rows]) if rows else ""
