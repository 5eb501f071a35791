"""Grades, reviews and rounds as files, read and written a page at a time."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import Any

from pydantic import BaseModel

from judge.core.export import ExportFormat
from judge.core.grade import Grade
from judge.core.item import Item
from judge.core.page import MAX_PAGE
from judge.core.review import Review
from judge.core.round import Draw, Round
from judge.files.export import FlatRow, as_csv, as_jsonl, grade_row, review_rows, round_rows
from judge.service.browsing import presented
from judge.service.reviews import list_reviews
from judge.service.rounds import list_rounds
from judge.service.rubrics import served, versions_of
from judge.service.workspace import Workspace
from judge.store import grades, items

_LINES_AT_ONCE = 200
_ITEMS_AT_ONCE = 50  # An item may hold megabytes of text.
_ITEM_COLUMNS = [name for name in Item.model_fields if name not in Grade.model_fields]


class _GradeAndItem(Grade):
    item: Item | None = None


def export_grades(workspace: Workspace, rubric: str, form: ExportFormat, *, with_items: bool) -> Iterator[str]:
    """The grades that stand, oldest first. The columns cover the criteria of every version."""
    versions = sorted(versions_of(workspace, rubric), key=lambda each: not each.active)
    criteria = list(dict.fromkeys(name for each in versions for name in each.rubric.criteria))

    def rows(graded: Iterable[Grade]) -> Iterator[FlatRow]:
        for grade in graded:
            yield grade_row(grade, criteria) | (_item_cells(getattr(grade, "item", None)) if with_items else {})

    blank = Grade(item_id="", rubric="", rubric_version="", judge="")
    return _written(_every_grade(workspace, rubric, with_items), rows, blank, form)


def export_reviews(workspace: Workspace, rubric: str, form: ExportFormat) -> Iterator[str]:
    served(workspace, rubric)
    return _written(_every_review(workspace, rubric), review_rows, Review(item_id="", reviewer="", criterion=""), form)


def export_rounds(workspace: Workspace, rubric: str, form: ExportFormat) -> Iterator[str]:
    fields: dict[str, Any] = dict.fromkeys(Round.model_fields) | {"items": [Draw(item_id="", probability=1)]}
    return _written(list_rounds(workspace, rubric), round_rows, Round.model_construct(**fields), form)


def _every_grade(workspace: Workspace, rubric: str, with_items: bool) -> Iterator[Grade]:
    after = None
    while True:
        with workspace.db.read() as session:
            stored = grades.page(session, rubric, after=after, limit=_ITEMS_AT_ONCE if with_items else MAX_PAGE)
            whole = items.with_text(session, {each.item for each in stored}) if with_items else {}
        if not stored:
            return
        after = stored[-1].number
        for row, grade in zip(stored, presented(workspace, stored), strict=True):
            yield _GradeAndItem.model_construct(**vars(grade), item=whole.get(row.item)) if with_items else grade


def _every_review(workspace: Workspace, rubric: str) -> Iterator[Review]:
    after = None
    while True:
        page = list_reviews(workspace, rubric, after, MAX_PAGE)
        yield from page.data
        if page.next_cursor is None:
            return
        after = int(page.next_cursor)


def _item_cells(item: Item | None) -> FlatRow:
    cells = item.model_dump(mode="json") if item else {}
    return {name: cells.get(name) for name in _ITEM_COLUMNS}


def _written[T: BaseModel](
    values: Iterable[T], rows: Callable[[Iterable[T]], Iterator[FlatRow]], blank: T, form: ExportFormat
) -> Iterator[str]:
    """`blank` gives the header, which an empty table has too. Without the byte order mark, Excel garbles Thai."""
    lines: Iterator[str]
    if form == "csv":
        lines = chain(["\ufeff", next(as_csv(rows([blank])))], islice(as_csv(rows(values)), 1, None))
    else:
        lines = as_jsonl(values if form == "jsonl" else rows(values))
    while chunk := "".join(islice(lines, _LINES_AT_ONCE)):
        yield chunk
