"""Reviews, which are only ever appended."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from sqlalchemy import bindparam, func
from sqlmodel import Session, col, select

from judge.core.erasure import without_critique
from judge.core.review import Review
from judge.core.rubric import Rubric
from judge.store.database import chunks, insert_new
from judge.store.items import erased_among
from judge.store.tables.reviewing import ReviewRow
from judge.store.tables.rubrics import CarryOverRow

_IN_ORDER = select(ReviewRow.item, ReviewRow.criterion, ReviewRow.wording, ReviewRow.body).order_by(
    col(ReviewRow.number)
)
_OF_ITEMS = _IN_ORDER.where(col(ReviewRow.item).in_(bindparam("items")))


class Wording(NamedTuple):
    criterion: str
    key: str


def add(session: Session, rubric: Rubric, reviews: Sequence[tuple[int, Review]]) -> None:
    wordings = {name: rubric.wording_key(name) for name in rubric.criteria}
    erased = erased_among(session, {item for item, review in reviews if review.critique})
    rows = [
        {"item": item, "rubric": rubric.name, "wording": wordings[review.criterion]}
        | review.model_dump(include={"criterion", "reviewer", "round_id"})
        | {"body": (without_critique(review) if item in erased else review).model_dump_json(exclude_defaults=True)}
        for item, review in reviews
    ]
    insert_new(session, ReviewRow, rows)


def applying(session: Session, rubric: Rubric, items: Collection[int] | None = None) -> dict[int, list[Review]]:
    """Each item's reviews that apply to this version of the rubric, oldest first."""
    connection = session.connection()
    if items is None:
        rows = connection.execute(_IN_ORDER.where(ReviewRow.rubric == rubric.name)).all()
    else:
        rows = [row for some in chunks(list(items)) for row in connection.execute(_OF_ITEMS, {"items": some})]
    wordings = _accepted_wordings(session, rubric) if rows else set()
    found = defaultdict(list)
    for item, criterion, wording, body in rows:
        if (criterion, wording) in wordings:
            found[item].append(Review.model_validate_json(body))
    return dict(found)


def unconfirmed(session: Session, rubric: Rubric) -> dict[Wording, int]:
    """How many reviews were given under each other wording of this version's criteria."""
    query = select(ReviewRow.criterion, ReviewRow.wording, func.count()).where(ReviewRow.rubric == rubric.name)
    accepted = _accepted_wordings(session, rubric)
    return {
        Wording(criterion, key): count
        for criterion, key, count in session.exec(query.group_by(ReviewRow.criterion, ReviewRow.wording))
        if criterion in rubric.criteria and (criterion, key) not in accepted
    }


def carry_over(session: Session, rubric: Rubric, old: Wording) -> None:
    row = {"criterion": old.criterion, "old_wording": old.key, "new_wording": rubric.wording_key(old.criterion)}
    insert_new(session, CarryOverRow, [{"rubric": rubric.name, **row}])


def page(session: Session, rubric: str, *, after: int | None, limit: int) -> list[tuple[int, Review]]:
    query = select(ReviewRow.number, ReviewRow.body).where(ReviewRow.rubric == rubric, ReviewRow.number > (after or 0))
    rows = session.exec(query.order_by(col(ReviewRow.number)).limit(limit))
    return [(number, Review.model_validate_json(body)) for number, body in rows]


def _accepted_wordings(session: Session, rubric: Rubric) -> set[Wording]:
    own = {Wording(name, rubric.wording_key(name)) for name in rubric.criteria}
    confirmed = session.exec(select(CarryOverRow).where(CarryOverRow.rubric == rubric.name))
    return own | {
        Wording(row.criterion, row.old_wording) for row in confirmed if (row.criterion, row.new_wording) in own
    }
