"""Rows with their line numbers, streamed from CSV, TSV, JSON Lines, JSON or xlsx, gzipped or not."""

from collections.abc import Iterator
from pathlib import PurePath

from judge.files.csv_rows import csv_rows
from judge.files.grid import Knows, Row
from judge.files.json_rows import json_rows
from judge.files.source import FENCED, File, Upload, as_lines, bad_input, open_bytes
lazy from judge.files.workbook import open_workbook

__all__ = ["File", "Row", "Upload", "read_rows"]

_OTHER_FORMATS = {".xls", ".xlsb", ".ods", ".numbers", ".parquet", ".pdf", ".docx", ".zip", ".yaml", ".yml"}


def read_rows(file: File, knows: Knows = lambda _: False) -> Iterator[Row]:
    """`knows` says which column names to look for, which tells the header from a title above it."""
    suffix = PurePath(file.name.lower().removesuffix(".gz")).suffix
    if suffix in _OTHER_FORMATS:
        raise bad_input(file.name, f"{suffix} files are not read. Save it as xlsx, CSV, JSON Lines or JSON")
    with open_bytes(file) as stream:
        start = stream.peek(64).lstrip(b"\xef\xbb\xbf \t\r\n")
        if start.startswith(b"```"):
            raise bad_input(file.name, FENCED, 1)
        if suffix == ".xlsx" or start.startswith(b"PK\x03\x04"):
            with open_workbook(file, stream) as workbook:
                yield from workbook.rows(knows)
        elif suffix in (".json", ".jsonl", ".ndjson") or (suffix not in (".csv", ".tsv") and start[:1] in (b"[", b"{")):
            yield from json_rows(file.name, as_lines(stream), knows)
        else:
            yield from csv_rows(file.name, as_lines(stream), knows)
