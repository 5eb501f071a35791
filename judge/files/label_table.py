"""The two shapes of a table of scores: a row for each score (long), or a column for each criterion (wide)."""

from collections.abc import Iterator, Mapping, Sequence
from difflib import get_close_matches
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

from judge.core.item import TEXT_FIELDS, Item
from judge.core.rubric import Rubric
from judge.files.columns import Columns, Record, did_you_mean, is_blank, plain
from judge.files.export import unguarded
from judge.files.items import ITEM_COLUMNS, ItemReader
from judge.files.source import File, bad_input
from judge.files.tables import read_rows

_LONG_COLUMNS = {
    "criterion": ("criteria", "dimension", "aspect", "metric"),
    "score": ("rating", "label", "value"),
}


class Cell(NamedTuple):
    """One score's place in the table."""

    record: Record
    criterion: str
    field: str

    def detail(self, name: str) -> str:
        """The field with this score's critique, reason or probabilities: its criterion's own, or the row's."""
        own = f"{self.criterion} {name}"
        return own if not is_blank(self.record.get(own)) else name


class LabelTable:
    """`columns` and `details` are columns beside the score. In wide form, each criterion may have its own details."""

    def __init__(
        self,
        file: File,
        rubric: Rubric,
        mapping: Mapping[str, str] | None,
        *,
        columns: Mapping[str, Sequence[str]],
        details: Mapping[str, Sequence[str]],
    ) -> None:
        self._file, self._rubric = file, rubric
        self._criterion = lru_cache(maxsize=256)(self._find_criterion)
        long = {**columns, **details, **_LONG_COLUMNS}
        # A criterion may be called "language" or "label", and its column is then the criterion's.
        taken = {plain(name) for name in rubric.criteria}
        wide = {
            _stand_in(field) if plain(field) in taken else field: [name for name in names if plain(name) not in taken]
            for field, names in long.items()
        }
        for name in rubric.criteria:
            wide[f"{name} score"] = [name, f"{name} rating"]
            wide |= {f"{name} {part}": [f"{name} {alias}" for alias in names] for part, names in details.items()}
        self._columns = Columns(wide, mapping)
        if taken & {plain(name) for field, names in long.items() for name in (field, *names)} and self._is_long():
            self._columns = Columns(long, mapping)
        self.items = ItemReader(file, self._columns)

    def cells(self, record: Record, skip_other_criteria: bool) -> Iterator[Cell]:
        criteria = list(self._rubric.criteria)
        if "criterion" in record.columns:
            if (written := _as_written(record, record.name("criterion"))) is None:
                raise record.lacks("criterion")
            if criterion := self._criterion(str(written)):
                if "score" not in record.columns and "skipped" not in record.columns:
                    raise record.lacks("score")
                yield Cell(record, criterion, "score")
            elif not skip_other_criteria:
                message = (
                    f"{written!r:.60} is not a criterion of {self._rubric.name} ({', '.join(criteria)}). "
                    f"Correct it, or ask to skip other criteria{did_you_mean(str(written), criteria)}"
                )
                raise record.refusal(message, "criterion")
        elif present := [name for name in criteria if f"{name} score" in record.columns]:
            if len(present) < len(criteria) and not skip_other_criteria:
                self._refuse_misspelt(tuple(record.row.cells), tuple(present))
            yield from (Cell(record, name, f"{name} score") for name in present)
        elif len(criteria) == 1 and "score" in record.columns:
            yield Cell(record, criteria[0], "score")
        else:
            raise record.refusal(
                f"found no scores. Give a column for each criterion ({', '.join(criteria)}), "
                "or the columns criterion and score, or map them as CRITERION=COLUMN"
            )

    def item_id(self, record: Record) -> Any:
        """Without an id column, an item is named by its content, as it is when graded."""
        if "item_id" not in record.columns and "output" in record.columns:
            return record.build(Item, self.items.fields(record, (*TEXT_FIELDS, "model", "model_b"))).name
        if (item_id := self.name(record, "item_id")) is None:
            raise record.lacks("item_id")
        return item_id

    def name(self, record: Record, field: str) -> Any:
        return _as_written(record, self.items.identifier(record, field))

    def _is_long(self) -> bool:
        columns = Columns(_LONG_COLUMNS | {"item_id": ITEM_COLUMNS["item_id"]})
        names = {plain(name) for name in ("criterion", *_LONG_COLUMNS["criterion"])}
        return any(
            plain(name) in names for row in islice(read_rows(self._file, columns.knows), 1) for name in row.cells
        )

    def _find_criterion(self, written: str) -> str | None:
        if written in self._rubric.criteria:
            return written
        return next((name for name in self._rubric.criteria if plain(name) == plain(written)), None)

    def _refuse_misspelt(self, header: tuple[str, ...], present: tuple[str, ...]) -> None:
        absent = tuple(name for name in self._rubric.criteria if name not in present)
        if near_miss := _near_miss(self._columns, header, absent):
            message = f"not a criterion. Did you mean {near_miss[1]!r}? Correct it, or ask to skip other criteria"
            raise bad_input(self._file.name, message, column=near_miss[0])


def text_of(record: Record, field: str) -> Any:
    """A cell's content, or None if it is empty."""
    return _as_written(record, record.get(field))


def _as_written(record: Record, value: Any) -> Any:
    if isinstance(value, str) and record.row.from_sheet:
        value = unguarded(value) if record.is_export else value.replace("\r\n", "\n")
    return None if value == "" else value


def _stand_in(field: str) -> str:
    return f"row's {field}"


@lru_cache(maxsize=16)
def _near_miss(columns: Columns, header: tuple[str, ...], criteria: tuple[str, ...]) -> tuple[str, str] | None:
    for column in header:
        if not columns.knows(column) and (close := get_close_matches(column.casefold(), criteria, n=1, cutoff=0.85)):
            return column, close[0]
    return None
