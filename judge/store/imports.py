"""Imported grades, made ready before the write lock is taken. They supersede by the same rules as any other."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from sqlmodel import Session, col, select

from judge.core.grade import Grade
from judge.store import grades
from judge.store.database import chunks
from judge.store.grades import StoredGrade
from judge.store.tables.grading import GradeRow


class Draft(NamedTuple):
    """It holds for an item as long as the item's content and standing grades are those that it was made for."""

    content_hash: str | None
    standing_ids: list[str]
    replaced_ids: list[str]
    row: dict[str, Any] | None
    """None where it only repeats what stands. As objects, a large import's grades would take gigabytes."""


def draft(grade: Grade, standing: Sequence[StoredGrade]) -> Draft:
    standing_ids = [each.grade.id for each in standing]
    if any(grades.repeats(grade, each.grade) for each in standing):
        return Draft(grade.content_hash, standing_ids, [], None)
    replaced_ids = [each.grade.id for each in standing if each.imported or grades.replaces(grade, each)]
    row = grades.as_row(0, grade) | {"imported": True, "superseded": False}
    return Draft(grade.content_hash, standing_ids, replaced_ids, row)


def lock_standing(session: Session, items: Sequence[int], version: str) -> dict[int, list[str]]:
    """The ids of each item's standing grades, oldest first. Nobody else can change them until the commit."""
    grades.lock_items(session, items)
    query = select(GradeRow.number, GradeRow.item, GradeRow.id).where(
        GradeRow.version == version, ~col(GradeRow.superseded)
    )
    found = defaultdict(list)
    for some in chunks(items):
        for _, item, grade_id in sorted(session.connection().execute(query.where(col(GradeRow.item).in_(some)))):
            found[item].append(grade_id)
    return found


def store(session: Session, drafts: Mapping[int, Draft]) -> None:
    """Takes each item's draft by its number."""
    grades.insert(session, [each.row | {"item": item} for item, each in drafts.items() if each.row])
    grades.supersede(session, [grade_id for each in drafts.values() for grade_id in each.replaced_ids])
