"""From a grid of cells to named rows: finds the header under any title, and leaves out empty rows."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from judge.core.errors import TooLarge
from judge.files.source import bad_input

HEADER_WITHIN = 30
MAX_COLUMNS = 16_384
Line = tuple[int, list[str]]
Knows = Callable[[str], bool]
"""Whether a column's name means something to the reader."""


class Row(NamedTuple):
    line: int
    cells: dict[str, Any]
    from_sheet: bool = False
    """From CSV or xlsx, where every cell is text. JSON rows keep their types."""


class Unreadable(str):
    """A cell whose content the spreadsheet lost. It matters only if its column is used."""


def filled(lines: Iterable[Line]) -> Iterator[Line]:
    return (line for line in lines if any(map(str.strip, line[1])))


def header_likeness(cells: Sequence[str], knows: Knows) -> tuple[int, int]:
    """The header is the first row with the most known names, or failing that the most cells."""
    known = len({cell for cell in cells if len(cell) < 400 and knows(cell)})
    return known, sum(1 for cell in cells if cell.strip())


def find_header(top: Sequence[Line], knows: Knows) -> tuple[tuple[int, int], int]:
    """How like a header the best of the top rows is, and its line number."""
    candidates = ((header_likeness(cells, knows), number) for number, cells in top)
    return max(candidates, key=lambda candidate: candidate[0], default=((0, 0), 0))


def named_rows(name: str, lines: Iterable[Line], header_line: int) -> Iterator[Row]:
    header: list[str] = []
    for number, cells in filled(lines):
        if number == header_line:
            if len(cells) > MAX_COLUMNS:
                raise TooLarge(f"{name}, line {number}: a table may have at most {MAX_COLUMNS:,} columns")
            header = cells
            columns = _column_names(header)
        elif header and cells != header:  # Files joined end to end repeat their header.
            if any(map(str.strip, cells[len(header) :])):
                message = f"{len(cells)} cells under {len(header)} column names. Put text with a separator in quotes"
                raise bad_input(name, message, number)
            yield Row(number, {column: cell for column, cell in zip(columns, cells, strict=False) if column}, True)


def _column_names(header: list[str]) -> list[str]:
    """A repeated name gets trailing spaces: both columns survive, and are refused only if the name is needed."""
    seen: Counter[str] = Counter()
    names = []
    for name in map(str.strip, header):
        names.append(name and name + " " * seen[name])
        seen[name] += 1
    return names
