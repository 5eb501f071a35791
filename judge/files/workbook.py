"""The cells of an xlsx workbook as text, with limits on what it may expand to."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, time
from functools import cached_property
from typing import IO, Any

import openpyxl

from judge.core.errors import Refusal, TooLarge
from judge.files.grid import Knows, Line, Row, Unreadable, filled, find_header, named_rows
from judge.files.source import File, bad_input, unpacked_limit

MAX_SHEET_ROWS = 1_048_576
MAX_WORKBOOK_BYTES = 200_000_000
MAX_ELEMENTS = 2_000_000
_ESCAPED_CONTROL = re.compile(r"_x(00[01][0-9A-Fa-f])_")


class Workbook:
    def __init__(self, file: File, stream: IO[bytes]) -> None:
        self._file, self._stream = file, stream
        self._book = openpyxl.load_workbook(stream, read_only=True, keep_links=False)
        self.titles = [sheet.title for sheet in self._book.worksheets]

    def lines(self, title: str) -> Iterator[Line]:
        limit = room = unpacked_limit(self._file)
        results = None
        for number, cells in _numbered(self._book[title]):
            if any(cell.data_type == "f" for cell in cells):
                results = results or _numbered(self._results[title])
                computed = next(row for line, row in results if line == number)
                texts = [_result(cell, result) for cell, result in zip(cells, computed, strict=True)]
            else:
                texts = [_as_text(cell) for cell in cells]
            # One stored text can fill any number of cells, and one far cell implies all those before it.
            room -= sum(map(len, texts)) + 4 * len(texts)
            if room < 0 or number > MAX_SHEET_ROWS:
                message = f"the sheet expands past {limit:,} characters or {MAX_SHEET_ROWS:,} rows. Save it as CSV"
                raise TooLarge(f"{self._file.name}: {message}")
            yield number, texts

    def rows(self, knows: Knows, title: str | None = None) -> Iterator[Row]:
        """The rows of one sheet: by default, the visible one whose header has the most known names."""
        titles = [title] if title else [each for each in self.titles if self._book[each].sheet_state == "visible"]
        headers = {each: find_header(self.lines(each), knows) for each in titles}
        title = max(headers, key=lambda each: (headers[each].known, headers[each].width))
        header = headers[title]
        if header.known and len(rivals := [each for each in headers if headers[each].known == header.known]) > 1:
            message = f"the sheets {rivals[0]!r} and {rivals[1]!r} both look like the data. Join them, or hide one"
            raise bad_input(self._file.name, message)
        yield from named_rows(self._file.name, self._padded(title, header.line), header.line)

    @cached_property
    def _results(self) -> Any:
        """openpyxl gives formulas or their results, never both, and a result that was never computed looks empty."""
        return openpyxl.load_workbook(self._stream, read_only=True, data_only=True, keep_links=False)

    def _padded(self, title: str, header_line: int) -> Iterator[Line]:
        """Every row at the header's width: a sheet stores no trailing empty cells, and notes may stand beside it."""
        width = 0
        for number, cells in filled(self.lines(title)):
            width = len(cells) if number == header_line else width
            yield number, cells[:width] + [""] * (width - len(cells))


@contextmanager
def open_workbook(file: File, stream: IO[bytes]) -> Iterator[Workbook]:
    try:
        _refuse_oversized(file, zipfile.ZipFile(stream))
        warnings.filterwarnings("ignore", module="openpyxl")  # About styles and extensions, which are not read.
        yield Workbook(file, stream)
    except Refusal:
        raise
    except Exception as error:  # openpyxl has no error type of its own for a damaged file.
        message = "this is not a readable xlsx workbook. Save it again as xlsx, without a password"
        raise bad_input(file.name, message) from error


def _refuse_oversized(file: File, archive: zipfile.ZipFile) -> None:
    """openpyxl holds all of a workbook's texts in memory, and builds an object for each XML tag."""
    limit = min(unpacked_limit(file), MAX_WORKBOOK_BYTES)
    # zipfile stops at a member's declared size, so the declared sizes can be trusted.
    if sum(member.file_size for member in archive.infolist()) > limit:
        raise TooLarge(f"{file.name}: the workbook unpacks to more than {limit:,} bytes. Save it as CSV")
    tags = 0
    for member in archive.infolist():
        with archive.open(member) as content:
            while chunk := content.read(1 << 20):
                if (tags := tags + chunk.count(b"<") - chunk.count(b"</")) > MAX_ELEMENTS:
                    raise TooLarge(f"{file.name}: the workbook has over {MAX_ELEMENTS:,} XML elements. Save it as CSV")


def _numbered(sheet: Any) -> Iterator[tuple[int, Any]]:
    sheet.reset_dimensions()  # Some programs record a wrong size, which would cut rows off.
    return enumerate(sheet.iter_rows(), 1)


def _result(cell: Any, result: Any) -> str:
    if cell.data_type == "f" and result.value is None and result.data_type == "n":
        return Unreadable("a formula that was never computed. If it is text that starts with =, save the file as CSV")
    return _as_text(result)


def _as_text(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, str):
        if cell.data_type == "e" and value != "#N/A":
            return Unreadable(f"the spreadsheet error {value}")
        return _ESCAPED_CONTROL.sub(lambda escape: chr(int(escape[1], 16)), value)
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, int | float) and value == int(value) and abs(value) < 1e15:
        shown_as = cell.number_format or ""
        return str(int(value)).zfill(0 if shown_as.strip("0") else len(shown_as))
    return str(value)
