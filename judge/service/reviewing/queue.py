"""The queue: flagged outputs, oldest first, then grades that need a person, newest first.

Whether a grade needs a person depends on today's calibration, so no column can say. Grades are sifted a block at a
time, as far as a request needs, and each block's result is kept until something that it rests on changes.
"""

from collections.abc import Iterator, Sequence

from judge.core.base import fingerprint
from judge.core.errors import Conflict
from judge.core.key import Key
from judge.core.page import Page
from judge.core.reviewing import Flag, NewFlag
from judge.service.lookup import the_item
from judge.service.presenting import present
from judge.service.reviewing.sharing import Slot, could_not_judge, invited, slots
from judge.service.rubrics import served
from judge.service.workspace import Served, Workspace
from judge.store import grades, items, queue, reviewing, reviews, rounds
from judge.store.items import StoredItem
from judge.store.tables.reviewing import FlagRow

COUNTED = 100
_MOST_SIFTED = 2000


def flag(workspace: Workspace, actor: Key, rubric_name: str, given: NewFlag) -> Flag:
    rubric = served(workspace, rubric_name).rubric
    if not rubric.criteria:
        raise Conflict(f"The rubric {rubric_name!r} has only checks, so there is nothing to ask a person.")
    with workspace.db.write() as session:
        namesakes = items.named(session, rubric_name, [given.item_id]).get(given.item_id, [])
        stored = the_item(namesakes, given.item_id, given.content_hash)
        [slot] = slots(session, rubric, [stored.number])
        if not slot.has_text:
            raise Conflict(f"The item {given.item_id!r} has no text for a person to read.", code="no_text")
        return _flag(queue.add_flag(session, rubric_name, stored.number, given.note, actor.name), stored, slot)


def list_flags(workspace: Workspace, rubric_name: str, after: int | None, limit: int) -> Page[Flag]:
    rubric = served(workspace, rubric_name).rubric
    with workspace.db.read() as session:
        rows = queue.flags(session, rubric_name, after=after, limit=limit + 1)
        numbers = [row.item for row in rows]
        stored, their_slots = items.numbered(session, numbers), slots(session, rubric, numbers)
    found = [_flag(row, stored[row.item], slot) for row, slot in zip(rows, their_slots, strict=True)]
    return Page[Flag](data=found[:limit], next_cursor=str(rows[limit - 1].number) if len(rows) > limit else None)


def waiting_for(workspace: Workspace, in_force: Served, reviewer: Key) -> tuple[list[int], bool]:
    """The first items that are open to this reviewer, and whether there may be more."""
    rubric = in_force.rubric
    with workspace.db.read() as session:
        team, flagged = invited(session), queue.flagged_items(session, rubric.name)
        held = reviewing.held_items(session, rubric.name, reviewing.QUEUE, reviewer.name)
    found: dict[int, None] = {}
    waiting_flags = set(flagged)
    for numbers in _candidates(workspace, in_force, held + flagged) if rubric.criteria else ():
        if numbers is None:
            return list(found), True
        with workspace.db.read() as session:
            # Handing it out here would tell the reviewer something about it. The round's answer serves for both.
            in_rounds = rounds.open_round_of(session, numbers)
            candidates = slots(session, rubric, [number for number in numbers if number not in in_rounds])
        if answered := [slot.item for slot in candidates if slot.item in waiting_flags and _is_answered(slot)]:
            with workspace.db.write() as session:
                queue.mark_answered(session, answered)
        found |= dict.fromkeys(slot.item for slot in candidates if slot.is_open_to(reviewer, team))
        if len(found) > COUNTED:
            return list(found)[:COUNTED], True
    return list(found), False


def _candidates(workspace: Workspace, in_force: Served, first: Sequence[int]) -> Iterator[Sequence[int] | None]:
    """A few items at a time; then None, if this request has sifted enough and blocks remain."""
    pending = list(first)
    for numbers in _undecided(workspace, in_force):
        pending += numbers or []
        while len(pending) > COUNTED or (pending and numbers is None):
            yield pending[: COUNTED + 1]
            del pending[: COUNTED + 1]
        if numbers is None:
            yield None
    for start in range(0, len(pending), COUNTED + 1):
        yield pending[start : start + COUNTED + 1]


def _undecided(workspace: Workspace, in_force: Served) -> Iterator[list[int] | None]:
    rubric = in_force.rubric
    fails_all = any(each.one_sided == "fails" for fit in in_force.calibrations.values() for each in fit.maps)
    # Only these two turn a grade that the judge decided into one that needs a person.
    only_undecided = not (rubric.min_agreement or fails_all)
    with workspace.db.read() as session:
        contents = queue.block_contents(session, rubric.name, rubric.version, only_undecided=only_undecided)
        known = queue.sifted(session, rubric.name)
    budget = _MOST_SIFTED
    for block in sorted(contents, reverse=True):
        basis = fingerprint(rubric.version, in_force.revision, contents[block])
        if block in known and known[block][0] == basis:
            yield known[block][1]
        elif budget > 0:
            budget -= max(contents[block][0], 50)
            yield _sift(workspace, in_force, block, basis, only_undecided)
        else:
            yield None
            return


def _sift(workspace: Workspace, in_force: Served, block: int, basis: str, only_undecided: bool) -> list[int]:
    rubric = in_force.rubric
    with workspace.db.read() as session:
        ids = queue.grade_ids(session, rubric.name, rubric.version, block, only_undecided=only_undecided)
        by_id = grades.by_id(session, ids)
        stored = [by_id[each] for each in ids]
        reviewed = reviews.applying(session, rubric, {each.item for each in stored})
    shown = present(in_force, [(each.grade, reviewed.get(each.item, [])) for each in stored])
    found = [each.item for each, grade in zip(stored, shown, strict=True) if grade.status == "needs_review"]
    with workspace.db.write() as session:
        queue.keep_sifted(session, rubric.name, block, basis, found)
    return found


def _is_answered(slot: Slot) -> bool:
    return not all(map(could_not_judge, slot.answered.values()))


def _flag(row: FlagRow, stored: StoredItem, slot: Slot) -> Flag:
    return Flag(
        item_id=stored.item_id,
        content_hash=stored.content_hash,
        note=row.note,
        flagged_by=row.flagged_by,
        created_at=row.created_at,
        answered=row.answered or _is_answered(slot),
    )
