"""Which column holds which field: by its usual names, or by the user's mapping."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import lru_cache
from typing import Any
from unicodedata import normalize

from pydantic import BaseModel, ValidationError

from judge.core.errors import BadInput, describe_field
from judge.files.grid import Row, Unreadable
from judge.files.source import File, bad_input
from judge.files.tables import read_rows

_VAGUE = {"id", "item", "date", "text", "label", "value", "note", "notes"}
"""Names that claim a field only when no other column does."""
_ROUNDED_BY_EXCEL = re.compile(r"\d[.,]\d+E\+\d\d")


def plain(name: str) -> str:
    """A name without its case, spaces and punctuation: "Actual Output" is `actual_output`."""
    return re.sub(r"[\s_.:*()/\ufeff\u200b-]+", "", normalize("NFKC", name)).casefold()


def did_you_mean(written: str, choices: Sequence[str]) -> str:
    close = get_close_matches(written.casefold(), choices, n=1)
    return f". Did you mean {close[0]!r}?" if close else ""


def is_blank(value: object) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


@dataclass(slots=True)
class Record:
    """A row, read by field."""

    file: File
    row: Row
    columns: dict[str, str]
    rivals: dict[str, str]
    """A second column that claims a field. It is refused only if that field is read."""
    can_map: bool = True

    @property
    def is_export(self) -> bool:
        """Written by this product, so that its text needs no tidying."""
        return "content_hash" in self.row.cells

    def get(self, field: str) -> Any:
        """The cell as it stands, or None where the row has no such column."""
        if field in self.rivals:
            both = f"the columns {self.columns[field].strip()!r} and {self.rivals[field].strip()!r}"
            message = f"{both} could both be the {field}. {self._remedy(field)}"
            raise bad_input(self.file.name, message, None if self.row.from_sheet else self.row.line)
        value = self.row.cells.get(self.columns.get(field, ""))
        if isinstance(value, Unreadable):
            raise self.refusal(f"the cell holds {value}", field)
        return value

    def name(self, field: str) -> Any:
        """A cell that names something: trimmed, and None if empty."""
        value = self.get(field)
        if isinstance(value, str):
            if _ROUNDED_BY_EXCEL.fullmatch(value):
                raise self.refusal(f"a spreadsheet has rounded this to {value}. Format the column as text", field)
            return (value if self.is_export else value.strip()) or None
        return int(value) if isinstance(value, float) and value.is_integer() else value

    def read[Read](self, field: str, convert: Callable[[Any], Read]) -> Read:
        try:
            return convert(self.get(field))
        except ValueError as error:
            raise self.refusal(str(error), field) from None

    def build[Model: BaseModel](self, model: type[Model], fields: Mapping[str, Any]) -> Model:
        try:
            return model.model_validate(fields)
        except ValidationError as error:
            detail = error.errors()[0]
            field = str(detail["loc"][0]) if detail["loc"] else None
            path = () if field in self.columns else detail["loc"]
            raise self.refusal(describe_field(path, detail["msg"]), field) from None

    def refusal(self, message: str, field: str | None = None) -> BadInput:
        return bad_input(self.file.name, message, self.row.line, self.columns.get(field or ""))

    def lacks(self, field: str) -> BadInput:
        if field in self.columns:
            return self.refusal(f"the {field} is missing", field)
        found = ", ".join(repr(column[:40]) for column in list(self.row.cells)[:20])
        return self.refusal(f"no {field} column among {found or 'none'}. {self._remedy(field)}")

    def _remedy(self, field: str) -> str:
        return f"Rename one, or map it as {field}=COLUMN" if self.can_map else "Rename one"


class Columns:
    """`names` gives each field's other names. `mapping` (field to column) overrides them; "" leaves a field unread."""

    def __init__(self, names: Mapping[str, Sequence[str]], mapping: Mapping[str, str] | None = None) -> None:
        # A field's own name outranks another field's alias.
        fields = {plain(alias): field for field, aliases in names.items() for alias in aliases}
        fields |= {plain(field): field for field in names}
        self._mapping: dict[str, str] = {}
        for written, column in (mapping or {}).items():
            if (field := fields.get(plain(written))) is None:
                hint = did_you_mean(written, list(names)) or f". The fields are {', '.join(names)}"
                raise BadInput(f"the mapping names {written!r}, which is not a field{hint}")
            self._mapping[field] = column
        self._mapped = {plain(column) for column in self._mapping.values() if column}
        self._fields = {
            name: field for name, field in fields.items() if field not in self._mapping and name not in self._mapped
        }
        # Q1.1 and Q11 are alike without their punctuation.
        own = {plain(field) for field in names}
        self._exact = {name: field for field, aliases in names.items() for name in aliases if plain(name) not in own}
        self._resolve = lru_cache(maxsize=64)(self._resolve_header)

    def knows(self, column: str) -> bool:
        return (name := plain(column)) in self._fields or name in self._mapped

    def record(self, file: File, row: Row) -> Record:
        return Record(file, row, *self._resolve(tuple(row.cells)))

    def records(self, file: File) -> Iterator[Record]:
        unseen = {field: column for field, column in self._mapping.items() if column}
        record = None
        for row in read_rows(file, self.knows):
            record = self.record(file, row)
            if unseen:
                unseen = {field: column for field, column in unseen.items() if field not in record.columns}
                if unseen and row.from_sheet:  # In JSON, a later row may still have it.
                    break
            yield record
        if record is None:
            raise bad_input(file.name, "there are no rows. A table needs column names, and rows under them")
        for field, column in unseen.items():
            hint = did_you_mean(column, list(record.row.cells))
            raise bad_input(file.name, f"the mapping takes {field} from {column!r}, but there is no such column{hint}")

    def _resolve_header(self, header: tuple[str, ...]) -> tuple[dict[str, str], dict[str, str]]:
        claims: dict[str, list[str]] = {}
        for column in header:
            if field := self._fields.get(plain(column)):
                claims.setdefault(self._exact.get(column, field), []).append(column)
        for field, wanted in self._mapping.items():
            alike = [column for column in header if wanted and plain(column) == plain(wanted)]
            if alike:
                claims[field] = [column for column in alike if column.strip() == wanted] or alike
        claims = {
            field: [each for each in found if plain(each) not in _VAGUE] or found for field, found in claims.items()
        }
        rivals = {field: found[1] for field, found in claims.items() if len(found) > 1}
        return {field: found[0] for field, found in claims.items()}, rivals


class FixedColumns(Columns):
    """For a file that takes no mapping. Nobody is told of its unused columns, so a misspelt one is refused."""

    def __init__(self, names: Mapping[str, Sequence[str]]) -> None:
        super().__init__(names)
        self._misspelt = lru_cache(maxsize=64)(self._find_misspelt)

    def record(self, file: File, row: Row) -> Record:
        if misspelt := self._misspelt(header := tuple(row.cells)):
            column, field = misspelt
            message = f"not a field. Did you mean {field!r}? If it is something else, give it another name"
            raise bad_input(file.name, message, None if row.from_sheet else row.line, column)
        return Record(file, row, *self._resolve(header), can_map=False)

    def _find_misspelt(self, header: tuple[str, ...]) -> tuple[str, str] | None:
        present, _ = self._resolve(header)
        absent = [name for name, field in self._fields.items() if field not in present]
        for column in header:
            if not self.knows(column) and (close := get_close_matches(plain(column), absent, n=1, cutoff=0.8)):
                return column, self._fields[close[0]]
        return None
