"""The cells of an xlsx workbook as text, with limits on what it may expand to."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, time
from itertools import islice
from typing import IO, Any

import openpyxl

from judge.core.errors import Refusal, TooLarge
from judge.files.grid import HEADER_WITHIN, Knows, Line, Row, Unreadable, filled, find_header, named_rows
from judge.files.source import File, bad_input, unpacked_limit

MAX_SHEET_ROWS = 1_048_576
_ESCAPED_CONTROL = re.compile(r"_x(00[01][0-9A-Fa-f])_")


class Workbook:
    def __init__(self, file: File, book: Any) -> None:
        self._file = file
        self._sheets = {sheet.title: sheet for sheet in book.worksheets}
        self.titles = list(self._sheets)
        self.visible = [title for title, sheet in self._sheets.items() if sheet.sheet_state == "visible"]

    def lines(self, title: str) -> Iterator[Line]:
        sheet = self._sheets[title]
        sheet.reset_dimensions()  # Some programs record a wrong size, which would cut rows off.
        limit = room = unpacked_limit(self._file)
        for number, cells in enumerate(sheet.iter_rows(), 1):
            texts = [_as_text(cell) for cell in cells]
            # One stored text can fill any number of cells, and one far cell implies all those before it.
            room -= sum(map(len, texts)) + 8 * len(texts)
            if room < 0 or number > MAX_SHEET_ROWS:
                message = f"the sheet expands past {limit:,} characters or {MAX_SHEET_ROWS:,} rows. Save it as CSV"
                raise TooLarge(f"{self._file.name}: {message}")
            yield number, texts

    def rows(self, knows: Knows, title: str | None = None) -> Iterator[Row]:
        """The rows of one sheet: by default, the visible one whose header has the most known names."""
        headers = {
            candidate: find_header(list(islice(filled(self.lines(candidate)), HEADER_WITHIN)), knows)
            for candidate in ([title] if title else self.visible)
        }
        title = max(headers, key=lambda candidate: headers[candidate][0])
        (known, _), header_line = headers[title]
        if known and len(rivals := [other for other in headers if headers[other][0][0] == known]) > 1:
            message = f"the sheets {rivals[0]!r} and {rivals[1]!r} both look like the data. Join them, or hide one"
            raise bad_input(self._file.name, message)
        yield from named_rows(self._file.name, self._padded(title, header_line), header_line)

    def _padded(self, title: str, header_line: int) -> Iterator[Line]:
        """Every row at the header's width: a sheet stores no trailing empty cells, and notes may stand beside it."""
        width = 0
        for number, cells in filled(self.lines(title)):
            width = len(cells) if number == header_line else width
            yield number, cells[:width] + [""] * (width - len(cells))


@contextmanager
def open_workbook(file: File, stream: IO[bytes]) -> Iterator[Workbook]:
    try:
        # zipfile stops at a member's declared size, so the declared sizes can be trusted.
        if sum(member.file_size for member in zipfile.ZipFile(stream).infolist()) > (limit := unpacked_limit(file)):
            raise TooLarge(f"{file.name}: the workbook unpacks to more than {limit:,} bytes. Save it as CSV")
        warnings.filterwarnings("ignore", module="openpyxl")  # About styles and extensions, which are not read.
        yield Workbook(file, openpyxl.load_workbook(stream, read_only=True, data_only=True, keep_links=False))
    except Refusal:
        raise
    except Exception as error:  # openpyxl has no error type of its own for a damaged file.
        raise bad_input(file.name, "this is not a readable xlsx workbook. Save it again as xlsx or CSV") from error


def _as_text(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, str):
        if cell.data_type == "e" and value != "#N/A":
            return Unreadable(value)
        return _ESCAPED_CONTROL.sub(lambda escape: chr(int(escape[1], 16)), value)
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, int | float) and value == int(value) and abs(value) < 1e15:
        shown_as = cell.number_format or ""
        return str(int(value)).zfill(0 if shown_as.strip("0") else len(shown_as))
    return str(value)
