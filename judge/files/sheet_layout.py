"""How a round's spreadsheet looks. Every cell is written as text, so nothing in it can run as a formula."""

import io
import json
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any
from unicodedata import east_asian_width

import xlsxwriter
from xlsxwriter.utility import xl_range_abs

from judge.core.item import Content, as_text
from judge.core.rubric import Rubric

INSTRUCTIONS, REVIEW, LONG_TEXTS, STAMP = "Instructions", "Review", "Long texts", "Round"
NAME, NUMBER, CRITIQUE = "Your name", "No.", "Critique (optional)"

_TEXT_WIDTH, _PAGE_WIDTH = 50, 110
_LINES_IN_A_CELL = 23
"""A row is at most 409 points high, and what does not fit is hidden with no sign."""
_CONTINUES = f'\n[… Too long for one cell. Read it in full on the sheet "{LONG_TEXTS}".]'
_STEPS = (
    "Write your name in the yellow cell above.",
    f'On the sheet "{REVIEW}", read each row and answer in its yellow cells. Each has a list to pick from.',
    'Pick "Cannot judge" or "Rubric unclear" rather than guess. Rows that you leave empty are not counted.',
    "Where something is wrong, a sentence of critique helps most.",
    "Save this file as .xlsx and send it back. You may sort and filter, but keep the headings and the numbers.",
)


def answer_heading(number: int, criterion: str) -> str:
    """Numbered, so that a criterion called "context" or "output" gets a heading of its own."""
    return f"Q{number}: {criterion}"


def readable(content: Content) -> str:
    """Conversations as turns, passages as a numbered list, and other JSON indented."""
    if isinstance(content, list) and content:
        if all(isinstance(turn, dict) and turn.keys() == {"role", "content"} for turn in content):
            return "\n\n".join(f"{turn['role']}: {as_text(turn['content'])}" for turn in content)
        if all(isinstance(passage, str) for passage in content):
            return "\n\n".join(f"[{number}] {passage}" for number, passage in enumerate(content, 1))
    return json.dumps(content, ensure_ascii=False, indent=2) if isinstance(content, dict | list) else as_text(content)


def first_part(text: str) -> str:
    """What the review sheet shows of a text."""
    part = next(_parts(text, _TEXT_WIDTH), "")
    return text if part == text else part + _CONTINUES


def draw(rubric: Rubric, rows: Sequence[dict[str, str]], stamp: Sequence[str]) -> bytes:
    """`rows` hold each item's texts by heading."""
    data = io.BytesIO()
    with xlsxwriter.Workbook(data, {"in_memory": True}) as book:
        instructions, review = _Sheet(book, INSTRUCTIONS), _Sheet(book, REVIEW)
        long = [
            (number, heading, text)
            for number, row in enumerate(rows, 1)
            for heading, text in row.items()
            if first_part(text) != text
        ]
        if long:
            _draw_long_texts(_Sheet(book, LONG_TEXTS), long)
        hidden = _Sheet(book, STAMP)
        hidden.page.hide()
        for line, text in enumerate(stamp):
            hidden.page.write_string(line, 0, text)
        _draw_instructions(instructions, rubric)
        _draw_review(review, rubric, rows)
        for number, name in enumerate(rubric.criteria, 1):
            _offer_choices(review, hidden, rubric, name, number, len(rows))
    return data.getvalue()


class _Sheet:
    """A worksheet that is filled downward, each row as high as its text."""

    def __init__(self, book: Any, title: str) -> None:
        self.page = book.add_worksheet(title)
        self.page.set_landscape()
        self.page.fit_to_pages(1, 0)
        self.widths: list[int] = []
        self.line = 0
        wrapped = {"text_wrap": True, "valign": "top", "align": "left"}
        boxed = wrapped | {"border": 1, "border_color": "#C8CCD0"}
        self._styles = {
            "text": book.add_format(wrapped | {"quote_prefix": True}),
            "boxed": book.add_format(boxed | {"quote_prefix": True}),
            "heading": book.add_format(boxed | {"bold": True, "bg_color": "#DDE6F0"}),
            "answer": book.add_format(boxed | {"bg_color": "#FFF8D6", "num_format": "@"}),
        }

    def columns(self, widths: list[int]) -> None:
        self.widths = widths
        for column, width in enumerate(widths):
            self.page.set_column(column, column, width)

    def add(self, *cells: tuple[str | int, str]) -> None:
        """Cells are (content, style)."""
        for column, (content, style) in enumerate(cells):
            if isinstance(content, int):
                self.page.write_number(self.line, column, content, self._styles[style])
            elif content:
                # XlsxWriter takes text wrapped in <r> tags for markup of its own.
                text = content + " " if content.startswith("<r>") and content.endswith("</r>") else content
                self.page.write_string(self.line, column, text, self._styles[style])
            else:
                self.page.write_blank(self.line, column, None, self._styles[style])
        heights = [len(list(_wrapped(str(cell[0]), width))) for cell, width in zip(cells, self.widths, strict=False)]
        self.page.set_row(self.line, min(409, 15 * max([1, *heights]) + 6))
        self.line += 1


def _draw_instructions(sheet: _Sheet, rubric: Rubric) -> None:
    def explain(label: str, text: str, style: str = "text") -> None:
        for part in _parts(text, _PAGE_WIDTH):
            sheet.add((label, style), (part, style))
            label = ""

    sheet.page.hide_gridlines(2)
    sheet.columns([24, _PAGE_WIDTH])
    explain("Review", rubric.name, "heading")
    explain("", rubric.description or "")
    sheet.add()
    sheet.page.set_selection(sheet.line, 1, sheet.line, 1)
    sheet.add((NAME, "heading"), ("", "answer"))
    sheet.add()
    for number, step in enumerate(_STEPS, 1):
        explain(f"Step {number}", step)
    for number, (name, criterion) in enumerate(rubric.criteria.items(), 1):
        sheet.add()
        explain(answer_heading(number, name), criterion.question, "heading")
        for level, meaning in _meanings(rubric, name).items():
            explain(level, meaning, "boxed")


def _draw_review(sheet: _Sheet, rubric: Rubric, rows: Sequence[dict[str, str]]) -> None:
    texts = list(rows[0]) if rows else []
    questions = [answer_heading(number, name) for number, name in enumerate(rubric.criteria, 1)]
    sheet.columns([6, *[_TEXT_WIDTH] * len(texts), *[18] * len(questions), 40])
    sheet.add(*((heading, "heading") for heading in (NUMBER, *texts, *questions, CRITIQUE)))
    for number, row in enumerate(rows, 1):
        shown = ((first_part(text), "boxed") for text in row.values())
        sheet.add((number, "boxed"), *shown, *[("", "answer")] * (len(questions) + 1))
    sheet.page.freeze_panes(1, 1)
    sheet.page.autofilter(0, 0, len(rows), len(sheet.widths) - 1)


def _draw_long_texts(sheet: _Sheet, texts: list[tuple[int, str, str]]) -> None:
    sheet.columns([6, 14, _PAGE_WIDTH])
    sheet.add((NUMBER, "heading"), ("Column", "heading"), ("Text, continued from row to row", "heading"))
    sheet.page.freeze_panes(1, 0)
    for number, heading, text in texts:
        for part in _parts(text, _PAGE_WIDTH):
            sheet.add((number, "boxed"), (heading, "boxed"), (part, "boxed"))


def _offer_choices(review: _Sheet, hidden: _Sheet, rubric: Rubric, name: str, number: int, items: int) -> None:
    """A drop-down, and the question as a tip. The choices stand in cells: a list written inline ends at a comma."""
    scale, criterion = rubric.scales[name], rubric.criteria[name]
    choices = [str(level) for level in scale.levels] if scale.kind == "ordinal" else list(_meanings(rubric, name))
    choices += ["Not applicable"] * criterion.allow_not_applicable + ["Cannot judge", "Rubric unclear"]
    for line, choice in enumerate(choices):
        hidden.page.write_string(line, number, choice)
    tip = "\n".join([criterion.question, *(f"{level}: {text}" for level, text in _meanings(rubric, name).items())])
    tip = re.sub(r"[\x00-\x09\x0b-\x1f\ufffe\uffff]", " ", tip)
    if len(utf16 := tip.encode("utf-16-le")) > 500:  # Excel allows a tip 255 units.
        tip = utf16[:440].decode("utf-16-le", "ignore") + f"… (see {INSTRUCTIONS})"
    column = len(review.widths) - len(rubric.criteria) - 2 + number
    rule = {"validate": "list", "source": f"={STAMP}!{xl_range_abs(0, number, len(choices) - 1, number)}"}
    review.page.data_validation(1, column, max(items, 1), column, rule | {"input_message": tip})


def _meanings(rubric: Rubric, name: str) -> dict[str, str]:
    criterion = rubric.criteria[name]
    if rubric.compare:
        return {"A": "Output A is better.", "B": "Output B is better.", "Tie": "Neither is better."}
    if criterion.levels:
        return {str(level): meaning for level, meaning in sorted(criterion.levels.items())}
    return criterion.labels or {"Yes": "It is so.", "No": "It is not so."}


def _parts(text: str, width: int) -> Iterator[str]:
    """Pieces that each fit a cell, and together are the whole text."""
    lines = _wrapped(text, width)
    while part := "".join(islice(lines, _LINES_IN_A_CELL)):
        yield part


def _wrapped(text: str, width: int) -> Iterator[str]:
    """The lines that a spreadsheet will roughly show, with nothing dropped."""
    for paragraph in text.splitlines(keepends=True):
        fits = width // 2 if any(east_asian_width(letter) == "W" for letter in paragraph[:width]) else width
        yield from re.findall(rf"(?s).{{1,{fits}}}(?:\s|\Z)|.{{1,{fits}}}", paragraph)
