"""Where reviewers differ among themselves, and an owner's last word on it."""

from collections.abc import Iterable

from judge.core.key import Key
from judge.core.page import Page
from judge.core.review import NewReview, Review, peoples_answer
from judge.core.reviewing import ReviewConflict, Settlement
from judge.core.scale import Level, Scale
from judge.service.lookup import the_item
from judge.service.reviewing.blind import text_of
from judge.service.reviewing.sharing import latest
from judge.service.reviews import checked
from judge.service.rubrics import served
from judge.service.workspace import Workspace
from judge.store import items, reviews


def differ(scale: Scale, answers: Iterable[Level | None]) -> bool:
    """Whether some answers are further apart than a shade: on two sides of the pass mark, or half a scale apart."""
    given = {answer for answer in answers if answer is not None}
    if len(given) < 2 or scale.kind != "ordinal":
        return len(given) > 1
    numbers, (low, high) = [scale.number(answer) for answer in given], scale.bounds
    return len(set(map(scale.passes, given))) > 1 or max(numbers) - min(numbers) >= (high - low) / 2


def list_conflicts(workspace: Workspace, rubric_name: str, after: int | None, limit: int) -> Page[ReviewConflict]:
    """Newest items first."""
    rubric = served(workspace, rubric_name).rubric
    with workspace.db.read() as session:
        found = []
        for number, given in sorted(reviews.applying(session, rubric).items(), reverse=True):
            settled, people = {review.criterion for review in given if review.settles}, latest(given).values()
            for name, scale in rubric.scales.items():
                answers = [own[name] for own in people if name in own]
                if name not in settled and differ(scale, (review.score for review in answers)):
                    found.append((number, name, answers))
        end = (after or 0) + limit
        page = found[after or 0 : end]
        numbers = {number for number, _, _ in page}
        stored, texts = items.numbered(session, numbers), items.with_text(session, numbers)
    conflicts = [
        ReviewConflict(
            item_id=stored[number].item_id,
            content_hash=stored[number].content_hash,
            criterion=name,
            item=text_of(texts[number]) if number in texts else None,
            reviews=answers,
            standing=peoples_answer(rubric.scales[name], answers),
        )
        for number, name, answers in page
    ]
    return Page[ReviewConflict](data=conflicts, next_cursor=str(end) if end < len(found) else None)


def settle(workspace: Workspace, owner: Key, rubric_name: str, given: Settlement) -> Review:
    """The reviewers' own answers stay as they are, so their agreement is not flattered."""
    rubric = served(workspace, rubric_name).rubric
    with workspace.db.write() as session:
        namesakes = items.named(session, rubric_name, [given.item_id]).get(given.item_id, [])
        stored = the_item(namesakes, given.item_id, given.content_hash)
        review = checked(rubric, stored, NewReview(**given.model_dump(), blind=False), owner)
        review.settles = True
        reviews.add(session, rubric, [(stored.number, review)])
    return review
