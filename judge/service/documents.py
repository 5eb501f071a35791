"""Reads files and writes documents for callers who have only HTTP. Nothing here stores anything."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from difflib import unified_diff
from itertools import islice
from typing import Literal

from judge.core.base import fingerprint
from judge.core.document import ItemsRead
from judge.core.errors import BadInput, TooLarge
from judge.core.grade import ImportedScore
from judge.core.page import MAX_IMPORT
from judge.core.report import Report
from judge.core.review import NewReview
from judge.core.rubric import Rubric
from judge.files import items, labels, rubrics
from judge.files.source import Upload
from judge.files.tables import read_rows
from judge.service.rubrics import served
from judge.service.workspace import Workspace
from judge.store import activity
lazy from judge.reports.html import render_html
lazy from judge.reports.markdown import render_markdown


def starters() -> list[Rubric]:
    return list(rubrics.starters().values())


def rubric_yaml(rubric: Rubric) -> str:
    return rubrics.rubric_yaml(rubric)


def read_rubric(file: Upload) -> Rubric:
    return rubrics.read_rubric(file)


def rubric_difference(before: Rubric, after: Rubric) -> str:
    """A unified diff of the two as YAML; empty where they are the same."""
    old, new = (rubrics.rubric_yaml(each).splitlines(keepends=True) for each in (before, after))
    return "".join(unified_diff(old, new, before.version, after.version))


def read_items(file: Upload, mapping: Mapping[str, str]) -> ItemsRead:
    found = _within_limit(file, items.read_items(file, mapping))
    return ItemsRead(items=found, ignored_columns=items.ignored_columns(file, mapping))


def read_scores(
    workspace: Workspace, name: str, file: Upload, mapping: Mapping[str, str], judge: str | None, skip_others: bool
) -> list[ImportedScore]:
    rubric = served(workspace, name).rubric
    return _within_limit(file, labels.read_scores(file, rubric, mapping, judge, skip_other_criteria=skip_others))


def read_reviews(
    workspace: Workspace, name: str, file: Upload, mapping: Mapping[str, str], reviewer: str | None, skip_others: bool
) -> list[NewReview]:
    rubric = served(workspace, name).rubric
    return _within_limit(file, labels.read_reviews(file, rubric, mapping, reviewer, skip_other_criteria=skip_others))


def render_report(report: Report, form: Literal["html", "md"]) -> str:
    return render_html(report) if form == "html" else render_markdown(report)


def report_stamp(workspace: Workspace, name: str) -> str:
    revision = served(workspace, name).revision
    with workspace.db.read() as session:
        return fingerprint(revision, activity.signs(session, name))


def _within_limit[T](file: Upload, rows: Iterable[T]) -> list[T]:
    if _has_too_many_rows(file) or len(found := list(islice(rows, MAX_IMPORT + 1))) > MAX_IMPORT:
        raise TooLarge(f"{file.name}: has more than {MAX_IMPORT:,} entries. Split it")
    return found


def _has_too_many_rows(file: Upload) -> bool:
    """Counting rows takes a fraction of the time that reading them does. Reading names their faults."""
    is_workbook = file.data.startswith(b"PK")  # Opening one is the slow part, and it has limits of its own.
    with suppress(BadInput):
        return not is_workbook and any(islice(read_rows(file), MAX_IMPORT, None))
    return False
