"""Rows of delimited text. The separator is the one under which the header reads best."""

import csv
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import TextIO

from judge.files.grid import HEADER_WITHIN, Knows, Line, Row, filled, find_header, named_rows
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
    separators = "\t,;|" if ".tsv" in name.lower() else ",;\t|"
    headers = {separator: find_header(_top(sample, separator), knows) for separator in separators}
    separator = max(headers, key=lambda separator: headers[separator][0])
    yield from named_rows(name, _records(name, chain(sample, lines), separator), headers[separator][1])


def _top(sample: list[str], separator: str) -> list[Line]:
    reader = csv.reader((line[:_SAMPLE_CHARACTERS] for line in sample), delimiter=separator)
    records: list[Line] = []
    start = 1
    with suppress(csv.Error):
        for cells in reader:
            records.append((start, cells))
            start = reader.line_num + 1
    return list(islice(filled(records), HEADER_WITHIN))


def _records(name: str, lines: Iterable[str], separator: str) -> Iterator[Line]:
    start, size = 1, 0

    def bounded() -> Iterator[str]:
        nonlocal size
        for line in lines:
            if (size := size + len(line)) > MAX_ROW_CHARACTERS:
                raise row_too_large(name, start)
            yield line

    # Strict, or one unclosed quote would swallow every row after it.
    reader = csv.reader(bounded(), delimiter=separator, strict=True)
    try:
        for cells in reader:
            yield start, cells
            start, size = reader.line_num + 1, 0
    except csv.Error:
        message = 'a quoted cell does not end properly. Close the quote, and write a quote inside it as ""'
        raise bad_input(name, message, start) from None
