"""Rows of JSON Lines or of a JSON list, decoded one object at a time so that memory stays flat."""

import json
import re
from collections.abc import Iterator
from typing import Any, TextIO

from judge.core.errors import BadInput
from judge.core.item import MAX_NESTING
from judge.files.grid import Knows, Row
from judge.files.source import MAX_ROW_CHARACTERS, bad_input, row_too_large

_CHUNK = 65_536
_GAP = re.compile(r"[\s,\ufeff]*")


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for key, value in pairs:
        if key in fields:
            raise ValueError(f"the key {key!r:.60} appears twice")
        fields[key] = value
    return fields


# Python and pandas write a missing value as NaN.
_decode = json.JSONDecoder(object_pairs_hook=_without_repeats, parse_constant=lambda _: None).raw_decode


def json_rows(name: str, text: TextIO, knows: Knows) -> Iterator[Row]:
    cursor = _Cursor(name, text)
    in_list, first = False, True
    while character := cursor.peek():
        if character == ("]" if in_list else "["):
            in_list = not in_list
            cursor.advance(cursor.position + 1)
        elif character == "{":
            line, cells = cursor.line, cursor.take()
            is_whole_file = first and not in_list and not cursor.peek()
            first = False
            for row in _unwrapped(cells, knows) if is_whole_file else [cells]:
                yield Row(line, row)
        else:
            raise cursor.refusal('each row must be a JSON object, such as {"output": "..."}')
    if in_list:
        raise cursor.refusal("the list has no closing ]. The file may have been cut off")


def _unwrapped(cells: dict[str, Any], knows: Knows) -> list[dict[str, Any]]:
    """The rows of a wrapper such as {"data": [...]}, of a table by columns, or the object itself if it is a row."""
    if by_columns := _by_columns(cells):
        return by_columns
    lists = [
        value
        for key, value in cells.items()
        if isinstance(value, list)
        and value
        and not knows(key)
        and all(isinstance(row, dict) and any(map(knows, row)) for row in value)
    ]
    return lists[0] if len(lists) == 1 and sum(map(knows, cells)) < sum(map(knows, lists[0][0])) else [cells]


def _by_columns(cells: dict[str, Any]) -> list[dict[str, Any]] | None:
    """pandas writes {"output": {"0": ..., "1": ...}}, and Hugging Face datasets {"output": [..., ...]}."""
    columns = list(cells.values())
    if all(isinstance(column, dict) and column.keys() == columns[0].keys() for column in columns):
        indexes = list(columns[0]) if columns and all(map(str.isdecimal, columns[0])) else []
    elif all(isinstance(column, list) and len(column) == len(columns[0]) for column in columns):
        is_conversation = all(isinstance(value, dict) for column in columns for value in column)
        indexes = [] if is_conversation else list(range(len(columns[0])))
    else:
        return None
    return [{name: column[index] for name, column in cells.items()} for index in indexes]


class _Cursor:
    """A window on the text that knows its line number."""

    def __init__(self, name: str, text: TextIO) -> None:
        self.name, self.text = name, text
        self.window, self.position, self.line = "", 0, 1

    def peek(self) -> str:
        """The next character that is not a gap between rows, or nothing at the end."""
        while True:
            gap = _GAP.match(self.window, self.position)
            self.advance(gap.end() if gap else self.position)
            if self.position < len(self.window) or not self._read_more():
                return self.window[self.position : self.position + 1]

    def take(self) -> Any:
        while True:
            try:
                value, end = _decode(self.window, self.position)
            except json.JSONDecodeError as error:
                ran_out = error.msg.startswith("Unterminated") or error.pos > len(self.window) - 16
                if ran_out and self._read_more():
                    continue
                began = self.line
                line = began + error.doc.count("\n", self.position, error.pos)
                row = f" in the row that starts on line {began}" if line != began else ""
                message = f"not valid JSON{row} ({error.msg.removesuffix(' at')})"
                raise bad_input(self.name, message, line, error.colno) from None
            except RecursionError:
                raise self.refusal(f"nested more than {MAX_NESTING} deep") from None
            except ValueError as error:
                raise self.refusal(str(error)) from None
            self.advance(end)
            return value

    def advance(self, end: int) -> None:
        self.line += self.window.count("\n", self.position, end)
        self.position = end

    def refusal(self, message: str) -> BadInput:
        return bad_input(self.name, message, self.line)

    def _read_more(self) -> bool:
        held = len(self.window) - self.position
        if held > MAX_ROW_CHARACTERS:
            raise row_too_large(self.name, self.line)
        if more := self.text.read(min(max(_CHUNK, held), MAX_ROW_CHARACTERS + 1 - held)):
            self.window, self.position = self.window[self.position :] + more, 0
        return bool(more)
