"""Taking reviews in, and reading them back."""

from collections.abc import Mapping, Sequence

from sqlmodel import Session

from judge.core.base import now
from judge.core.errors import BadInput, Forbidden
from judge.core.key import Key
from judge.core.page import Added, Page
from judge.core.review import NewReview, Review
from judge.core.rubric import Rubric
from judge.service.lookup import the_item
from judge.service.rubrics import served
from judge.service.workspace import Workspace
from judge.store import items, keys, reviewing, reviews, rounds
from judge.store.items import StoredItem

Answers = Sequence[tuple[int, Review]]
"""Each beside its item's number."""


def add_reviews(workspace: Workspace, actor: Key, rubric_name: str, given: Sequence[NewReview]) -> Added:
    """All or nothing."""
    rubric = served(workspace, rubric_name).rubric
    with workspace.db.write() as session:
        known = items.named(session, rubric_name, {each.item_id for each in given})
        if actor.role == "reviewer":
            _refuse_items_not_given(session, actor, known, given)
        found = [(the_item(known.get(each.item_id, []), each.item_id, each.content_hash), each) for each in given]
        answers = [(stored.number, checked(rubric, stored, each, actor)) for stored, each in found]
        reviews.add(session, rubric, _placed(session, answers, sampled=True))
    return Added(rows=len(given), items=len({number for number, _ in answers}))


def append_changes(session: Session, rubric: Rubric, answers: Answers, *, sampled: bool = True) -> list[Review]:
    """Append the answers that are not already their reviewer's last word, and give those."""
    standing = {
        (number, review.reviewer, review.criterion): review
        for number, given in reviews.applying(session, rubric, {number for number, _ in answers}).items()
        for review in given
        if not review.settles
    }
    changes = [
        (number, review)
        for number, review in _placed(session, answers, sampled=sampled)
        if not _repeats(review, standing.get((number, review.reviewer, review.criterion)))
    ]
    reviews.add(session, rubric, changes)
    return [review for _, review in changes]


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


def checked(rubric: Rubric, item: StoredItem, given: NewReview, actor: Key, *, called: str | None = None) -> Review:
    """`called` stands for the item in refusals, where its id must not be told: an id may name the model."""
    scale, called = rubric.scale_of(given.criterion), called or f"Item {item.item_id!r}"
    try:
        score = None if given.score is None else scale.read(given.score)
    except ValueError as error:
        raise BadInput(f"{called}, {given.criterion}: {error}.", code="off_scale") from None
    if given.skipped == "not_applicable" and not rubric.criteria[given.criterion].allow_not_applicable:
        raise BadInput(f"{called}: the criterion {given.criterion!r} does not allow 'not applicable'.")
    reviewer = actor.name if actor.role == "reviewer" else given.reviewer or actor.name
    filled = {"content_hash": item.content_hash, "reviewer": reviewer, "score": score, "created_at": now()}
    return Review.model_validate(given.model_dump() | filled)


def _placed(session: Session, answers: Answers, *, sampled: bool) -> Answers:
    """A blind human answer for an item of an open round counts in it. Nobody is blind to what they were shown."""
    numbers = {number for number, _ in answers}
    open_rounds = rounds.open_round_of(session, numbers) if sampled else {}
    revealed = reviewing.revealed(session, numbers)
    for number, review in answers:
        review.blind = review.blind and (number, review.reviewer) not in revealed
        if review.blind and review.by == "human":
            review.round_id = open_rounds.get(number)
    return answers


def _repeats(new: Review, old: Review | None) -> bool:
    said = {"score", "skipped", "critique", "by"}
    return bool(
        old and new.model_dump(include=said) == old.model_dump(include=said) and new.round_id in (None, old.round_id)
    )


def _refuse_items_not_given(
    session: Session, reviewer: Key, known: Mapping[str, list[StoredItem]], given: Sequence[NewReview]
) -> None:
    """A person's answer overrules the judge, so a reviewer may not give one for any item that they can name."""
    numbers = {stored.number for namesakes in known.values() for stored in namesakes}
    handed = reviewing.tasks_on(session, numbers)
    allowed = rounds.open_round_of(session, numbers).keys() | {
        number for number, tasks in handed.items() if any(task.reviewer == reviewer.name for task in tasks)
    }
    for each in given:
        meant = (stored for stored in known.get(each.item_id, []) if each.content_hash in (None, stored.content_hash))
        if not any(stored.number in allowed for stored in meant):
            raise Forbidden(f"The item {each.item_id!r} is in no open round and was not handed to you.")
