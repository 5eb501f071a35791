"""Items from a file, under the column names that common eval tools use."""

import json
import re
from collections.abc import Container, Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from itertools import islice
from typing import Any

from judge.core.item import TEXT_FIELDS, Item, ItemFacts, ItemText
from judge.files.columns import Columns, Record, is_blank
from judge.files.dates import AmbiguousDate, read_date, shows_day_first
from judge.files.source import File, Upload

_WHOLE = re.compile(r"(\d+)[.,]0+")

ITEM_COLUMNS: dict[str, tuple[str, ...]] = {
    "item_id": ("id", "item", "sample_id", "example_id", "case_id", "test_id"),
    "input": ("inputs", "prompt", "question", "query", "user_input", "instruction", "request", "messages"),
    "output": (
        *("outputs", "response", "actual_output", "answer", "completion", "prediction", "generation", "reply"),
        *("model_output", "model_response", "generated_text", "output_a", "response_a", "answer_a", "text"),
    ),
    "output_b": ("response_b", "answer_b"),
    "context": ("contexts", "retrieval_context", "retrieved_contexts", "documents", "passages"),
    "reference": (
        *("expected", "expected_output", "expected_answer", "expected_response", "ground_truth", "target", "ideal"),
        *("reference_answer", "reference_output", "gold"),
    ),
    "model": ("producer", "model_name", "model_a"),
    "model_b": ("producer_b",),
    "group": ("group_id",),
    "language": ("lang",),
    "source": (),
    "occurred_at": ("timestamp", "created_at", "datetime", "date"),
    "tags": ("tag",),
}


class _AnyItem(ItemText, ItemFacts):
    pass


def read_items(
    file: File, mapping: Mapping[str, str] | None = None, *, skip_without_output: bool = False
) -> Iterator[Item]:
    """Stream a file's items. A bad row raises when it is reached, so read to the end before storing any."""
    reader = ItemReader(file, Columns(ITEM_COLUMNS, mapping))
    for record in reader.records():
        fields = reader.fields(record)
        if "output" in fields:
            yield record.build(Item, fields)
        elif not skip_without_output:
            raise record.lacks("output")


def item_fields_by_id(file: File) -> dict[str, dict[str, Any]]:
    """What a file says of each item, with or without an output."""
    reader = ItemReader(file, Columns(ITEM_COLUMNS))
    known: dict[str, dict[str, Any]] = {}
    for record in reader.records():
        fields = reader.fields(record)
        if (item_id := record.build(_AnyItem, fields).item_id) is None:
            raise record.lacks("item_id")
        if known.setdefault(item_id, fields) != fields:
            raise record.refusal("an earlier row has this id and other content", "item_id")
    return known


def ignored_columns(file: File, mapping: Mapping[str, str] | None = None) -> list[str]:
    """The columns of the first rows that `read_items` does not use, for telling the user."""
    records = islice(Columns(ITEM_COLUMNS, mapping).records(file), 100)
    unused = (column for record in records for column in record.row.cells if column not in record.columns.values())
    return list(dict.fromkeys(map(str.strip, unused)))


class ItemReader:
    """Reads the item fields of any table that has them, whatever other columns it has and with none required."""

    def __init__(self, file: File, columns: Columns) -> None:
        self._file, self._columns = file, columns
        self._is_whole: dict[str, bool] = {}

    def records(self) -> Iterator[Record]:
        return self._columns.records(self._file)

    def fields(self, record: Record, wanted: Container[str] = ITEM_COLUMNS) -> dict[str, Any]:
        fields = {field: self._field(record, field) for field in record.columns if field in wanted}
        return {field: value for field, value in fields.items() if value is not None}

    def identifier(self, record: Record, field: str) -> Any:
        """pandas writes a column of whole numbers as 7.0. Among ids such as 1.0 and 1.1, the ending stays."""
        name = record.name(field)
        if not (record.row.from_sheet and name and (whole := _WHOLE.fullmatch(name))) or record.is_export:
            return name
        if field not in self._is_whole:
            names = filter(None, (other.name(field) for other in self._again()))
            self._is_whole[field] = all(map(_WHOLE.fullmatch, names))
        return whole[1] if self._is_whole[field] else name

    def _field(self, record: Record, field: str) -> Any:
        value = record.get(field)
        if field in TEXT_FIELDS:
            if not record.row.from_sheet or value is None:
                return value
            # An empty output is an answer to grade. Any other empty cell is a field left out.
            return value.replace("\r\n", "\n") if value or field in ("output", "output_b") else None
        if is_blank(value):
            return None
        if field == "occurred_at":
            return record.read(field, self._date)
        if field == "source":
            return record.read(field, _source)
        if field in ("item_id", "group"):
            return self.identifier(record, field)
        return _tags(value) if field == "tags" else record.name(field)

    def _date(self, written: object) -> datetime:
        try:
            return read_date(written)
        except AmbiguousDate:
            return read_date(written, self._day_first)

    @cached_property
    def _day_first(self) -> bool | None:
        """What the file's other dates show, if they agree."""
        shown = {shows_day_first(record.get("occurred_at")) for record in self._again()} - {None}
        return shown.pop() if len(shown) == 1 else None

    def _again(self) -> Iterator[Record]:
        """The file from its start, unless it is a pipe."""
        return self.records() if isinstance(self._file, Upload) or self._file.is_file() else iter(())


def _source(written: object) -> str:
    if (source := str(written).strip().lower()) not in ("production", "eval"):
        raise ValueError("must be production or eval. If the column means something else, rename it or map source=")
    return source


def _tags(written: object) -> object:
    if not isinstance(written, str):
        return written
    if written.lstrip().startswith(("[", "{")):
        with suppress(ValueError, RecursionError):
            return json.loads(written)
    # pandas writes a list as ['a', 'b'].
    return [tag for part in re.split(r"[,;|\n]", written) if (tag := part.strip(" \t\r[]'\""))]
