"""A round as a blind spreadsheet, and the answers that come back in it. Positions count from 1."""

import secrets
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from pydantic import ValidationError

from judge.core.base import Value, fingerprint
from judge.core.item import Item
from judge.core.review import Skip
from judge.core.rubric import Rubric
from judge.core.scale import Level, turned
from judge.files import sheet_layout as layout
from judge.files.answers import read_answer
from judge.files.columns import Columns, Record, is_blank
from judge.files.grid import filled
from judge.files.source import File, bad_input, open_bytes
from judge.files.workbook import Workbook, open_workbook


class Answer(NamedTuple):
    position: int
    """From 1, among the items given to `write_sheet`."""
    criterion: str
    score: Level | None
    """For a pair, `a` is the item's `output`, whichever was shown first."""
    skipped: Skip | None
    critique: str | None
    swapped: bool


class FilledSheet(NamedTuple):
    round_id: str
    reviewer: str
    answers: list[Answer]


class _Stamp(Value):
    """Kept on a hidden sheet. Nothing in it tells a reader who wrote an output."""

    round_id: str
    shuffle: str
    """Decides which pairs are swapped."""
    wording: dict[str, str]
    marks: list[str] = []
    """Of each row's text, to notice rows that were torn apart."""

    def swaps(self, position: int) -> bool:
        return int(fingerprint(self.shuffle, position), 16) % 2 == 1


def write_sheet(rubric: Rubric, round_id: str, items: Sequence[Item]) -> bytes:
    wording = {name: rubric.wording_key(name) for name in rubric.criteria}
    stamp = _Stamp(round_id=round_id, shuffle=secrets.token_hex(8), wording=wording)
    headings = {"input": "Input", "context": "Context", "reference": "Reference"}
    headings = {field: title for field, title in headings.items() if any(getattr(item, field) for item in items)}
    rows = []
    for position, item in enumerate(items, 1):
        row = {title: layout.readable(getattr(item, field)) for field, title in headings.items()}
        outputs = (
            [item.output_b, item.output] if rubric.compare and stamp.swaps(position) else [item.output, item.output_b]
        )
        rows.append(row | dict(zip(_output_headings(rubric), map(layout.readable, outputs), strict=False)))
    marks = [_mark(layout.first_part(row[_output_headings(rubric)[0]])) for row in rows]
    # A cell holds 32,767 characters, so the marks get a row each.
    return layout.draw(rubric, rows, [stamp.model_dump_json(), *marks])


def round_of_sheet(file: File) -> str:
    """The id of the round that it was made for, which says which rubric version to read it with."""
    with open_bytes(file) as stream, open_workbook(file, stream) as workbook:
        return _read_stamp(file, workbook).round_id


def read_sheet(file: File, rubric: Rubric, reviewer: str | None = None) -> FilledSheet:
    """`reviewer` outranks the name in the sheet. Questions left empty are not answers."""
    with open_bytes(file) as stream, open_workbook(file, stream) as workbook:
        stamp = _read_stamp(file, workbook)
        if changed := [name for name, key in stamp.wording.items() if _wording(rubric, name) != key]:
            message = f"the sheet was made for another rubric, or before the question {changed[0]!r} was changed"
            raise bad_input(file.name, message)
        if not (reviewer := reviewer or _read_name(workbook)):
            raise bad_input(file.name, f'write your name beside "{layout.NAME}" on the sheet {layout.INSTRUCTIONS}')
        headings = {name: layout.answer_heading(number, name) for number, name in enumerate(stamp.wording, 1)}
        needed = [layout.NUMBER, *headings.values()]
        columns = Columns(dict.fromkeys([*needed, layout.CRITIQUE, _output_headings(rubric)[0]], ()))
        answers: list[Answer] = []
        lines: dict[int, int] = {}
        for row in workbook.rows(columns.knows, layout.REVIEW):
            record = columns.record(file, row)
            if missing := [heading for heading in needed if heading not in record.columns]:
                raise bad_input(file.name, f"the column {missing[0]!r} is gone. Put its heading back")
            if given := _answers(record, rubric, stamp, headings):
                if (line := lines.setdefault(given[0].position, row.line)) != row.line:
                    raise record.refusal(f"this number is also on line {line}. Keep one of the rows", layout.NUMBER)
                answers += given
    if not answers:
        raise bad_input(file.name, f"there are no answers on the sheet {layout.REVIEW}. Was it saved after filling in?")
    return FilledSheet(stamp.round_id, reviewer, sorted(answers, key=lambda answer: answer.position))


def _answers(record: Record, rubric: Rubric, stamp: _Stamp, headings: dict[str, str]) -> list[Answer]:
    critique = (record.get(layout.CRITIQUE) or "").strip() or None
    given = {name: heading for name, heading in headings.items() if not is_blank(record.get(heading))}
    if not given:
        if critique:
            raise record.refusal('there is a critique but no answer. Give one, or "Cannot judge"', layout.CRITIQUE)
        return []
    position = _position(record, rubric, stamp)
    swapped = rubric.compare and stamp.swaps(position)
    answers = []
    for name, heading in given.items():
        score, skipped = record.read(heading, partial(read_answer, rubric.scales[name]))
        score = None if score is None else turned(score, swapped)
        answers.append(Answer(position, name, score, skipped, critique, swapped))
    return answers


def _position(record: Record, rubric: Rubric, stamp: _Stamp) -> int:
    written = record.get(layout.NUMBER).strip()
    if not (written.isdecimal() and len(written) < 9 and 1 <= int(written) <= len(stamp.marks)):
        raise record.refusal(f"must be the item's number, from 1 to {len(stamp.marks)}", layout.NUMBER)
    shown = record.row.cells.get(record.columns.get(_output_headings(rubric)[0], ""))
    if shown and (mark := _mark(shown)) != stamp.marks[int(written) - 1] and mark in stamp.marks:
        message = "this number belongs to another item's text. Undo the sorting, and sort all columns together"
        raise record.refusal(message, layout.NUMBER)
    return int(written)


def _read_stamp(file: File, workbook: Workbook) -> _Stamp:
    if {layout.STAMP, layout.REVIEW} <= set(workbook.titles):
        with suppress(ValidationError, IndexError):
            cells = [cells[0] for _, cells in filled(workbook.lines(layout.STAMP))]
            return _Stamp.model_validate_json(cells[0]).model_copy(update={"marks": cells[1:]})
    message = "this is not a round's spreadsheet, or its sheets were renamed or removed. Fill in the file you were sent"
    raise bad_input(file.name, message)


def _read_name(workbook: Workbook) -> str | None:
    lines = workbook.lines(layout.INSTRUCTIONS) if layout.INSTRUCTIONS in workbook.titles else ()
    row = next((cells for _, cells in lines if layout.NAME in cells), [])
    return next((" ".join(cell.split()) for cell in row if cell.strip() and cell != layout.NAME), None)


def _wording(rubric: Rubric, name: str) -> str | None:
    return rubric.wording_key(name) if name in rubric.criteria else None


def _output_headings(rubric: Rubric) -> list[str]:
    return ["Output A", "Output B"] if rubric.compare else ["Output"]


def _mark(text: str) -> str:
    """Of letters and digits only, since spreadsheets tidy white space. The prefix keeps it text."""
    return "m" + fingerprint("".join(filter(str.isalnum, text[:200])))[:10]
