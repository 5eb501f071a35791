"""Which items were handed to whom, and who has seen the judge's answer."""

from collections import defaultdict
from collections.abc import Collection

from sqlmodel import Session, col, select

from judge.store.database import chunks, insert_new
from judge.store.tables.grading import ItemRow, TextRow
from judge.store.tables.reviewing import RevealRow, RoundRow, TaskRow

QUEUE = "queue"
"""The pool of a task that belongs to no round."""


def task(session: Session, task_id: str) -> TaskRow | None:
    return session.get(TaskRow, task_id)


def tasks_on(session: Session, items: Collection[int]) -> dict[int, list[TaskRow]]:
    found = defaultdict(list)
    for some in chunks(list(items)):
        for row in session.exec(select(TaskRow).where(col(TaskRow.item).in_(some))):
            found[row.item].append(row)
    return dict(found)


def answered(session: Session, rubric: str, pool: str, reviewer: str) -> list[str]:
    """The ids of a reviewer's tasks, in the order in which they first answered them."""
    theirs = select(TaskRow.id).where(TaskRow.rubric == rubric, TaskRow.pool == pool, TaskRow.reviewer == reviewer)
    return list(session.exec(theirs.where(TaskRow.state == "answered").order_by(col(TaskRow.since))))


def held_items(session: Session, rubric: str, pool: str, reviewer: str) -> list[int]:
    theirs = select(TaskRow.item).where(TaskRow.rubric == rubric, TaskRow.pool == pool, TaskRow.reviewer == reviewer)
    return list(session.exec(theirs.where(TaskRow.state == "held")))


def rounds_for(session: Session, reviewer: str) -> list[tuple[str, str]]:
    """The rubric and id of each open round, and of the last closed one that they worked on. Oldest first."""
    rounds = select(RoundRow.rubric, RoundRow.id)
    worked_on = col(RoundRow.id).in_(select(TaskRow.pool).where(TaskRow.reviewer == reviewer))
    closed_at = col(RoundRow.closed_at)
    last_closed = rounds.where(closed_at.is_not(None), worked_on).order_by(closed_at.desc()).limit(1)
    return [*session.exec(last_closed), *session.exec(rounds.where(closed_at.is_(None)).order_by(col(RoundRow.number)))]


def having_text(session: Session, items: Collection[int]) -> set[int]:
    query = select(ItemRow.number).join(TextRow, col(TextRow.hash) == ItemRow.text_hash)
    return {item for some in chunks(list(items)) for item in session.exec(query.where(col(ItemRow.number).in_(some)))}


def record_reveal(session: Session, reviewer: str, items: Collection[int]) -> None:
    insert_new(session, RevealRow, [{"item": item, "reviewer": reviewer} for item in sorted(items)])


def revealed(session: Session, items: Collection[int]) -> set[tuple[int, str]]:
    """Each of these items beside each reviewer who has seen the judge's answer for it."""
    query = select(RevealRow.item, RevealRow.reviewer)
    found = (row for some in chunks(list(items)) for row in session.exec(query.where(col(RevealRow.item).in_(some))))
    return {(item, reviewer) for item, reviewer in found}
