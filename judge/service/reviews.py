"""Taking reviews in, and reading them back."""

from collections.abc import Sequence

from sqlmodel import Session

from judge.core.base import now
from judge.core.errors import BadInput
from judge.core.key import Key
from judge.core.page import Added, Page
from judge.core.review import NewReview, Review
from judge.core.rubric import Rubric
from judge.service.lookup import the_item
from judge.service.rubrics import served
from judge.service.workspace import Workspace
from judge.store import items, keys, reviews, rounds
from judge.store.items import StoredItem


def add_reviews(workspace: Workspace, actor: Key, rubric_name: str, given: Sequence[NewReview]) -> Added:
    """All or nothing."""
    rubric = served(workspace, rubric_name).rubric
    with workspace.db.write() as session:
        known = items.named(session, rubric_name, {each.item_id for each in given})
        answers = [(the_item(known.get(each.item_id, []), each.item_id, each.content_hash), each) for each in given]
        append(session, actor, rubric, answers)
    return Added(rows=len(given), items=len({stored.number for stored, _ in answers}))


def append(session: Session, actor: Key, rubric: Rubric, answers: Sequence[tuple[StoredItem, NewReview]]) -> None:
    """A blind human answer for an item of an open round counts in that round."""
    open_rounds = rounds.open_round_of(session, {stored.number for stored, _ in answers})
    checked = []
    for stored, given in answers:
        review = _checked(rubric, stored, given, actor)
        if review.blind and review.by == "human":
            review.round_id = open_rounds.get(stored.number)
        checked.append((stored.number, review))
    reviews.add(session, rubric, checked)


def list_reviews(workspace: Workspace, rubric: str, after: int | None, limit: int) -> Page[Review]:
    served(workspace, rubric)
    with workspace.db.read() as session:
        found = reviews.page(session, rubric, after=after, limit=limit + 1)
    cursor = str(found[limit - 1][0]) if len(found) > limit else None
    return Page[Review](data=[review for _, review in found[:limit]], next_cursor=cursor)


def confirm_carry_over(workspace: Workspace, actor: Key, rubric_name: str, criterion: str) -> Added:
    """Let the reviews given under a criterion's earlier wordings count for the active version."""
    rubric = served(workspace, rubric_name).rubric
    scale = rubric.scale_of(criterion)
    with workspace.db.write() as session:
        waiting = {
            old: count for old, count in reviews.unconfirmed(session, rubric).items() if old.criterion == criterion
        }
        for old in waiting:
            reviews.carry_over(session, rubric, old)
        carried = reviews.applying(session, rubric)
        for review in (each for of_item in carried.values() for each in of_item if each.criterion == criterion):
            if review.score is not None and not scale.holds(review.score):
                raise BadInput(
                    f"The scale of {criterion!r} has changed: an earlier answer, {review.score}, is not on it."
                )
        keys.record_change(session, actor.name, "carried reviews over", f"{rubric_name} {rubric.version} {criterion}")
    return Added(rows=sum(waiting.values()), items=len(carried))


def _checked(rubric: Rubric, item: StoredItem, given: NewReview, actor: Key) -> Review:
    scale = rubric.scale_of(given.criterion)
    try:
        score = None if given.score is None else scale.read(given.score)
    except ValueError as error:
        raise BadInput(f"Item {item.item_id!r}, {given.criterion}: {error}.", code="off_scale") from None
    if given.skipped == "not_applicable" and not rubric.criteria[given.criterion].allow_not_applicable:
        raise BadInput(f"Item {item.item_id!r}: the criterion {given.criterion!r} does not allow 'not applicable'.")
    reviewer = actor.name if actor.role == "reviewer" else given.reviewer or actor.name
    filled = {"content_hash": item.content_hash, "reviewer": reviewer, "score": score, "created_at": now()}
    return Review.model_validate(given.model_dump() | filled)
