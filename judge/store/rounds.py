"""Rounds, and which items they drew."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from sqlmodel import Session, col, select, update

from judge.core.base import now
from judge.core.round import Draw, Round
from judge.store.database import chunks, insert_new
from judge.store.tables.grading import ItemRow
from judge.store.tables.reviewing import DrawRow, RoundRow


def add(session: Session, round_: Round, items: Sequence[int]) -> None:
    session.add(RoundRow(id=round_.id, rubric=round_.rubric, name=round_.name, body=round_.model_dump_json()))
    session.flush()
    draws = [{"item": item, "round_id": round_.id, "position": position} for position, item in enumerate(items)]
    insert_new(session, DrawRow, draws)


def of_rubric(session: Session, rubric: str) -> list[Round]:
    """Oldest first."""
    rows = session.exec(select(RoundRow).where(RoundRow.rubric == rubric).order_by(col(RoundRow.number)))
    return [_round(row) for row in rows]


def find(session: Session, rubric: str, id_or_name: str) -> Round | None:
    either = (col(RoundRow.id) == id_or_name) | (col(RoundRow.name) == id_or_name)
    row = session.exec(select(RoundRow).where(RoundRow.rubric == rubric, either)).first()
    return _round(row) if row else None


def close(session: Session, round_id: str) -> None:
    still_open = (col(RoundRow.id) == round_id) & col(RoundRow.closed_at).is_(None)
    session.exec(update(RoundRow).where(still_open).values(closed_at=now()))


def drawn_items(session: Session, round_id: str) -> list[int]:
    """In the order of `Round.items`."""
    return list(session.exec(select(DrawRow.item).where(DrawRow.round_id == round_id).order_by(col(DrawRow.position))))


def draws_by_item(session: Session, round_: Round) -> dict[int, Draw]:
    return dict(zip(drawn_items(session, round_.id), round_.items, strict=True))


def undrawn_items(session: Session, rubric: str) -> dict[str | None, list[int]]:
    """The rest of each round's population, by the round's id."""
    query = select(ItemRow.population_of, ItemRow.number).outerjoin(DrawRow).order_by(col(ItemRow.number))
    query = query.where(ItemRow.rubric == rubric, col(ItemRow.population_of).is_not(None), col(DrawRow.item).is_(None))
    found = defaultdict(list)
    for round_id, number in session.connection().execute(query):
        found[round_id].append(number)
    return found


def open_round_of(session: Session, items: Collection[int]) -> dict[int, str]:
    """The id of the open round that drew each item, where one did."""
    query = select(DrawRow.item, DrawRow.round_id).join(RoundRow).where(col(RoundRow.closed_at).is_(None))
    return dict(row for some in chunks(list(items)) for row in session.exec(query.where(col(DrawRow.item).in_(some))))


def _round(row: RoundRow) -> Round:
    return Round.model_validate_json(row.body).model_copy(update={"closed_at": row.closed_at})
