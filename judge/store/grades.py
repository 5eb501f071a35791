"""Raw grades. None is ever overwritten: a later one supersedes it."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from sqlalchemy import bindparam, func
from sqlmodel import Session, col, select, update

from judge.core.erasure import without_reasons
from judge.core.grade import Grade
from judge.store import cache
from judge.store.database import chunks, insert_new
from judge.store.items import erased_among
from judge.store.tables.grading import GradeRow, ItemRow

# Statements that every grade needs are built once: building one takes longer than running it.
_STORED = select(GradeRow.number, GradeRow.item, GradeRow.imported, GradeRow.body)
_STANDING = _STORED.where(col(GradeRow.item).in_(bindparam("items")), ~col(GradeRow.superseded))


class StoredGrade(NamedTuple):
    number: int
    item: int
    imported: bool
    grade: Grade


class Tally(NamedTuple):
    judge: str
    superseded: bool
    status: str
    cross_model: str
    grades: int
    priced: int
    cost_usd: float | None


def add(session: Session, graded: Sequence[tuple[int, Grade]]) -> list[Grade]:
    """Store each item's grade. One that only repeats what stands takes that grade's id and adds no row."""
    lock_items(session, {item for item, _ in graded})
    standing = current(session, {item for item, _ in graded})
    rows, kept = [], []
    superseded: list[str] = []
    for item, grade in graded:
        peers = [other for other in standing.get(item, []) if other.grade.rubric_version == grade.rubric_version]
        if repeated := next((other.grade for other in peers if repeats(grade, other.grade)), None):
            kept.append(grade.model_copy(update={"id": repeated.id, "created_at": repeated.created_at}))
            continue
        # A failure never displaces an answer.
        stands = not (grade.error and any(not other.grade.error for other in peers))
        if stands:
            replaced = {other.grade.id for other in peers if replaces(grade, other)}
            superseded += replaced
            others = [other for other in standing.get(item, []) if other.grade.id not in replaced]
            standing[item] = [*others, StoredGrade(0, item, False, grade)]
        rows.append(as_row(item, grade) | {"imported": False, "superseded": not stands})
        kept.append(grade)
    insert(session, rows)
    supersede(session, superseded)
    return kept


def supersede(session: Session, ids: Sequence[str]) -> None:
    for some in chunks(ids):
        session.connection().execute(update(GradeRow).where(col(GradeRow.id).in_(some)).values(superseded=True))


def insert(session: Session, rows: Sequence[dict[str, Any]]) -> None:
    """Of what a judge says about an item that has been erased, only the scores are kept."""
    erased = erased_among(session, {row["item"] for row in rows})
    cache.forget(session, list(erased.values()))
    for row in rows:
        if row["item"] in erased:
            row |= as_row(row["item"], without_reasons(Grade.model_validate_json(row["body"])))
    insert_new(session, GradeRow, rows)


def current(session: Session, items: Collection[int], version: str | None = None) -> dict[int, list[StoredGrade]]:
    """The grades that stand for each item, oldest first: one for each rubric version and judge."""
    query = _STANDING.where(GradeRow.version == version) if version else _STANDING
    found = defaultdict(list)
    for some in chunks(list(items)):
        for row in sorted(session.connection().execute(query, {"items": some}).all()):
            found[row.item].append(_stored(*row))
    return dict(found)


def by_id(session: Session, ids: Sequence[str]) -> dict[str, StoredGrade]:
    queries = (_STORED.where(col(GradeRow.id).in_(some)) for some in chunks(ids))
    found = (_stored(*row) for query in queries for row in session.connection().execute(query))
    return {each.grade.id: each for each in found}


def page(
    session: Session,
    rubric: str,
    *,
    after: int | None,
    limit: int,
    newest_first: bool = False,
    version: str | None = None,
    judge: str | None = None,
    item_id: str | None = None,
) -> list[StoredGrade]:
    number = col(GradeRow.number)
    query = _STORED.where(~col(GradeRow.superseded))
    if item_id:
        items = select(ItemRow.number).where(ItemRow.rubric == rubric, ItemRow.item_id == item_id)
        query = query.where(col(GradeRow.item).in_(items))
    else:
        query = query.where(GradeRow.rubric == rubric)
    if after is not None:
        query = query.where(number < after if newest_first else number > after)
    if version:
        query = query.where(GradeRow.version == version)
    if judge:
        query = query.where(GradeRow.judge == judge)
    rows = session.connection().execute(query.order_by(number.desc() if newest_first else number).limit(limit))
    return [_stored(*row) for row in rows]


def tallies(session: Session, rubric: str, version: str) -> list[Tally]:
    kinds = [col(GradeRow.judge), col(GradeRow.superseded), col(GradeRow.status), col(GradeRow.cross_model)]
    sums: list[Any] = [func.count(), func.count(col(GradeRow.cost_usd)), func.sum(GradeRow.cost_usd)]
    query = select(*kinds).add_columns(*sums).where(col(GradeRow.rubric) == rubric, col(GradeRow.version) == version)
    return [Tally(*row) for row in session.connection().execute(query.group_by(*kinds))]


def lock_items(session: Session, items: Collection[int]) -> None:
    """Otherwise two processes could each leave a standing grade for one item. SQLite has one writer anyway."""
    if session.connection().dialect.name != "sqlite":
        for some in chunks(sorted(items)):
            query = select(ItemRow.number).where(col(ItemRow.number).in_(some)).order_by(col(ItemRow.number))
            session.connection().execute(query.with_for_update(key_share=True))


def _stored(number: int, item: int, imported: bool, body: str) -> StoredGrade:
    return StoredGrade(number, item, imported, Grade.model_validate_json(body))


def repeats(new: Grade, old: Grade) -> bool:
    same_answer = (new.judge, new.criteria, new.checks, new.error) == (old.judge, old.criteria, old.checks, old.error)
    return same_answer and not new.attempts


def replaces(new: Grade, old: StoredGrade) -> bool:
    return old.grade.error is not None or old.grade.judge == new.judge


def as_row(item: int, grade: Grade) -> dict[str, object]:
    return {
        "id": grade.id,
        "item": item,
        "rubric": grade.rubric,
        "version": grade.rubric_version,
        "judge": grade.judge,
        "status": grade.status,
        "cross_model": grade.cross_model,
        "cost_usd": grade.cost_usd,
        "body": grade.model_dump_json(exclude_none=True),
    }
