"""From a grid of cells to named rows: finds the header under any title, and leaves out empty rows."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import islice, zip_longest
from typing import Any, NamedTuple

from judge.core.errors import TooLarge
from judge.files.source import bad_input

_HEADER_WITHIN = 30
MAX_COLUMNS = 16_384
MAX_EMPTY_ROWS = 2**20
"""A whole sheet of them, which Excel may well save."""
Line = tuple[int, list[str]]
Knows = Callable[[str], bool]
"""Whether a column's name means something to the reader."""


class Row(NamedTuple):
    line: int
    cells: dict[str, Any]
    from_sheet: bool = False
    """From CSV or xlsx, where a cell is text, or None past the end of a short row. JSON rows keep their types."""


class Header(NamedTuple):
    known: int
    """How many of its names mean something to the reader."""
    width: int
    line: int


class Unreadable(str):
    """Stands for a cell without a value, and says why. It matters only if its column is used."""


def filled(lines: Iterable[Line]) -> Iterator[Line]:
    return (line for line in lines if any(map(str.strip, line[1])))


def find_header(top: Iterable[Line], knows: Knows) -> Header:
    """The first row with the most known names, or failing that the most cells."""
    candidates = (
        Header(sum(len(cell) < 400 and knows(cell) for cell in set(cells)), sum(map(bool, cells)), number)
        for number, cells in islice(filled(top), _HEADER_WITHIN)
    )
    return max(candidates, key=lambda header: (header.known, header.width), default=Header(0, 0, 0))


def named_rows(name: str, lines: Iterable[Line], header_line: int) -> Iterator[Row]:
    header: list[str] = []
    empty = 0
    for number, cells in lines:
        if not any(map(str.strip, cells)):
            if (empty := empty + 1) > MAX_EMPTY_ROWS:
                raise TooLarge(f"{name}, line {number}: a table may have at most {MAX_EMPTY_ROWS:,} empty rows")
        elif number == header_line:
            if len(cells) > MAX_COLUMNS:
                raise TooLarge(f"{name}, line {number}: a table may have at most {MAX_COLUMNS:,} columns")
            header = cells
            columns = _column_names(header)
        elif header and (cells != header or len(header) == 1):  # Files joined end to end repeat their header.
            if any(map(str.strip, cells[len(header) :])):
                message = f"{len(cells)} cells under {len(header)} column names. Put text with a separator in quotes"
                raise bad_input(name, message, number)
            yield Row(number, {column: cell for column, cell in zip_longest(columns, cells) if column}, True)


def _column_names(header: list[str]) -> list[str]:
    """A repeated name gets trailing spaces: both columns survive, and are refused only if the name is needed."""
    seen: Counter[str] = Counter()
    names = []
    for name in map(str.strip, header):
        names.append(name and name + " " * seen[name])
        seen[name] += 1
    return names
