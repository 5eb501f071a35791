"""Flags, and the record of which grades need a person. Grades are taken in blocks of consecutive numbers."""

import json
from collections.abc import Collection, Sequence
from typing import Any

from sqlalchemy import func, literal_column
from sqlmodel import Session, col, delete, select, update

from judge.store.database import chunks, insert_new
from judge.store.tables.grading import GradeRow
from judge.store.tables.reviewing import FlagRow, ReviewRow, SiftRow

BLOCK = 250
# A literal, because PostgreSQL does not see that two bound parameters make the same expression to group by.
_BLOCK_OF_GRADE = col(GradeRow.number).op("/")(literal_column(str(BLOCK)))


def add_flag(session: Session, rubric: str, item: int, note: str | None, flagged_by: str) -> FlagRow:
    session.add(row := FlagRow(item=item, rubric=rubric, note=note, flagged_by=flagged_by))
    return row


def flags(session: Session, rubric: str, *, after: int | None, limit: int) -> Sequence[FlagRow]:
    query = select(FlagRow).where(FlagRow.rubric == rubric, FlagRow.number > (after or 0))
    return session.exec(query.order_by(col(FlagRow.number)).limit(limit)).all()


def flagged_items(session: Session, rubric: str) -> list[int]:
    """Those still waiting, oldest first."""
    query = select(FlagRow.item).where(FlagRow.rubric == rubric, ~col(FlagRow.answered))
    return list(dict.fromkeys(session.exec(query.order_by(col(FlagRow.number)))))


def mark_answered(session: Session, items: Collection[int]) -> None:
    for some in chunks(sorted(items)):
        session.exec(update(FlagRow).where(col(FlagRow.item).in_(some)).values(answered=True))


def block_contents(session: Session, rubric: str, version: str, *, only_undecided: bool) -> dict[int, list[int]]:
    """For each block, figures that change whenever its standing grades or their items' reviews do."""
    standing = _standing(rubric, version, only_undecided)
    sizes = select(_BLOCK_OF_GRADE, func.count(), func.sum(GradeRow.number)).where(*standing).group_by(_BLOCK_OF_GRADE)
    found = {block: [count, int(total)] for block, count, total in session.exec(sizes)}
    reviewed = select(_BLOCK_OF_GRADE, func.count()).join(ReviewRow, col(ReviewRow.item) == GradeRow.item)
    for block, count in session.exec(reviewed.where(ReviewRow.rubric == rubric).group_by(_BLOCK_OF_GRADE)):
        found.get(block, []).append(count)
    return found


def grade_ids(session: Session, rubric: str, version: str, block: int, *, only_undecided: bool) -> list[str]:
    """Newest first."""
    number = col(GradeRow.number)
    query = select(GradeRow.id).where(number.between(block * BLOCK, (block + 1) * BLOCK - 1))
    return list(session.exec(query.where(*_standing(rubric, version, only_undecided)).order_by(number.desc())))


def sifted(session: Session, rubric: str) -> dict[int, tuple[str, list[int]]]:
    """By block: what it was sifted on, and the items found."""
    query = select(SiftRow.block, SiftRow.basis, SiftRow.items).where(SiftRow.rubric == rubric)
    return {block: (basis, json.loads(items)) for block, basis, items in session.exec(query)}


def keep_sifted(session: Session, rubric: str, block: int, basis: str, items: list[int]) -> None:
    session.exec(delete(SiftRow).where(col(SiftRow.rubric) == rubric, col(SiftRow.block) == block))
    insert_new(session, SiftRow, [{"rubric": rubric, "block": block, "basis": basis, "items": json.dumps(items)}])


def _standing(rubric: str, version: str, only_undecided: bool) -> list[Any]:
    undecided = [GradeRow.status == "needs_review"] if only_undecided else []
    return [GradeRow.rubric == rubric, GradeRow.version == version, ~col(GradeRow.superseded), *undecided]
