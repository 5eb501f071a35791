"""A round goes out as a blind spreadsheet, and comes back filled in."""

from collections.abc import Sequence

from pydantic import ValidationError
from sqlmodel import Session

from judge.core.errors import Conflict, explain
from judge.core.item import Item
from judge.core.key import Key
from judge.core.review import NewReview
from judge.core.reviewing import ReturnedSheet
from judge.core.rubric import Rubric
from judge.files.source import Upload, bad_input
from judge.service.reviewing.tasks import lock_of
from judge.service.reviews import append_changes, checked
from judge.service.rounds import get_round
from judge.service.rubrics import served
from judge.service.workspace import Workspace
from judge.store import items, keys, reviews, rounds
lazy from judge.files.round_sheet import read_sheet, round_of_sheet, write_sheet

_NO_TEXT = "(The text of this item is not available. Leave its row empty.)"


def round_sheet(workspace: Workspace, rubric_name: str, round_id: str) -> bytes:
    round_ = get_round(workspace, rubric_name, round_id)
    rubric = served(workspace, rubric_name, round_.rubric_version).rubric
    with workspace.db.read() as session:
        numbers = rounds.drawn_items(session, round_.id)
        texts = items.with_text(session, numbers)
    if not texts:
        raise Conflict(f"No item of the round {round_.name!r} has text for a person to read.", code="no_text")
    # An item without text keeps its row, since a row's number is its place in the round.
    return write_sheet(rubric, round_.id, [texts.get(number) or Item(output=_NO_TEXT) for number in numbers])


def return_sheet(
    workspace: Workspace, owner: Key, rubric_name: str, file: Upload, reviewer: str | None
) -> ReturnedSheet:
    """All or nothing. The same sheet may come back again, with more answers or with corrections."""
    round_ = get_round(workspace, rubric_name, round_of_sheet(file))
    rubric = served(workspace, rubric_name, round_.rubric_version).rubric
    sheet = read_sheet(file, rubric, reviewer)
    with workspace.db.write(lock=lock_of(rubric_name)) as session:
        numbers = rounds.drawn_items(session, round_.id)
        stored = items.numbered(session, numbers)
        name = _known_spelling(session, rubric, numbers, sheet.reviewer)
        answers = []
        for answer in sheet.answers:
            if answer.position > len(numbers):
                raise bad_input(file.name, f"the round has no item {answer.position}. Fill in the file you were sent")
            item = stored[numbers[answer.position - 1]]
            fields = {field: getattr(answer, field) for field in ("criterion", "score", "skipped", "critique")}
            try:
                given = NewReview(item_id=item.item_id, reviewer=name, **fields)
            except ValidationError as error:
                raise bad_input(file.name, f"item {answer.position}: {explain(error)}") from None
            review = checked(rubric, item, given, owner)
            review.swapped = answer.swapped
            answers.append((item.number, review))
        added = append_changes(session, rubric, answers)
    return ReturnedSheet(
        round_id=round_.id,
        round_name=round_.name,
        reviewer=name,
        items=len({number for number, _ in answers}),
        rows=len(added),
        left_out=sum(review.round_id is None for review in added),
    )


def _known_spelling(session: Session, rubric: Rubric, numbers: Sequence[int], typed: str) -> str:
    """With other capitals or spacing, one person would count twice, and as blind after seeing the judge's answers."""
    known = [key.name for key in keys.every(session) if key.role != "caller"]
    known += [review.reviewer for given in reviews.applying(session, rubric, numbers).values() for review in given]
    alike = [name for name in known if name.casefold().split() == typed.casefold().split()]
    return alike[0] if alike and typed not in alike else typed
