"""Rows of delimited text. The separator is the one under which the header reads best."""

import csv
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import TextIO

from judge.files.grid import Header, Knows, Line, Row, find_header, named_rows
from judge.files.source import MAX_ROW_CHARACTERS, bad_input, row_too_large

_SAMPLE_CHARACTERS = 65_536


def csv_rows(name: str, text: TextIO, knows: Knows) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_CHARACTERS))
    lines = iter(lambda: text.readline(MAX_ROW_CHARACTERS + 1), "")
    sample, size = [], 0
    for line in lines:
        sample.append(line)
        if (size := size + len(line)) > _SAMPLE_CHARACTERS:
            break
    separator, header, spaced = _layout(sample, "\t,;|" if ".tsv" in name.lower() else ",;\t|", knows)
    yield from named_rows(name, _records(name, chain(sample, lines), separator, spaced), header.line)


def _layout(sample: list[str], separators: str, knows: Knows) -> tuple[str, Header, bool]:
    """The separator, the header, and whether a space was typed after each separator."""
    tops = {separator: _top(sample, separator) for separator in separators}
    # Outputs hold tables of their own. A line inside a quoted cell, or below a clear header, is never the header.
    starts = set.intersection(*map(set, tops.values()))
    headers = {
        separator: find_header((line for line in top.items() if line[0] in starts), knows)
        for separator, top in tops.items()
    }
    last = min((header.line for header in headers.values() if header.known > 1), default=len(sample))
    separator = max(headers, key=lambda each: (headers[each].line <= last, headers[each].known, headers[each].width))
    names = tops[separator].get(headers[separator].line, [])[1:]
    return separator, headers[separator], bool(names) and all(name.startswith(" ") for name in names)


def _top(sample: list[str], separator: str) -> dict[int, list[str]]:
    """The sample's rows by their first line."""
    reader = csv.reader((line[:_SAMPLE_CHARACTERS] for line in sample), delimiter=separator)
    rows, start = {}, 1
    for cells in reader:
        rows[start], start = cells, reader.line_num + 1
    return rows


def _records(name: str, lines: Iterable[str], separator: str, spaced: bool) -> Iterator[Line]:
    start, size = 1, 0

    def bounded() -> Iterator[str]:
        nonlocal size
        for line in lines:
            if (size := size + len(line)) > MAX_ROW_CHARACTERS:
                raise row_too_large(name, start)
            yield line

    # Strict, or one unclosed quote would swallow every row after it.
    reader = csv.reader(bounded(), delimiter=separator, skipinitialspace=spaced, strict=True)
    try:
        for cells in reader:
            yield start, cells
            start, size = reader.line_num + 1, 0
    except csv.Error:
        message = 'a quoted cell does not end properly. Close the quote, and write a quote inside it as ""'
        raise bad_input(name, message, start) from None
