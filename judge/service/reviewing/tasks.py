"""Handing a reviewer the next item, and taking their answers."""

import secrets
from collections.abc import Sequence
from typing import NamedTuple

from sqlmodel import Session

from judge.core.base import new_id, now
from judge.core.errors import BadInput, NotFound
from judge.core.key import Key
from judge.core.review import NewReview
from judge.core.round import Round
from judge.core.rubric import Rubric
from judge.core.scale import turned
from judge.core.task import Answers, Assignment, Task, Turn
from judge.service.reviewing import queue
from judge.service.reviewing.blind import own_answers, shown_task
from judge.service.reviewing.sharing import Slot, invited, round_slots, seconds_spent, slots
from judge.service.reviews import append_changes, checked
from judge.service.rounds import get_round
from judge.service.rubrics import active_rubrics, served
from judge.service.workspace import Workspace
from judge.store import items, reviewing
from judge.store.tables.reviewing import TaskRow


class Pool(NamedTuple):
    """Where tasks come from: a round, or else some items of the queue."""

    rubric: Rubric
    round: Round | None
    waiting: Sequence[int] = ()
    more: bool = False

    @property
    def id(self) -> str:
        return self.round.id if self.round else reviewing.QUEUE

    def slots(self, session: Session) -> list[Slot]:
        if self.round:
            return round_slots(session, self.rubric, self.round)
        return slots(session, self.rubric, self.waiting)


def assignments(workspace: Workspace, reviewer: Key, *, queues: bool) -> list[Assignment]:
    """Their part in each round, oldest first, or in each rubric's queue."""
    with workspace.db.read() as session:
        wanted: Sequence[tuple[str, str | None]] = reviewing.rounds_for(session, reviewer.name)
    if queues:
        wanted = [(each.name, None) for each in active_rubrics(workspace) if each.rubric.criteria]
    return [_assignment(workspace, reviewer, rubric, round_id) for rubric, round_id in wanted]


def _assignment(workspace: Workspace, reviewer: Key, rubric_name: str, round_id: str | None) -> Assignment:
    pool = find_pool(workspace, reviewer, rubric_name, round_id)
    with workspace.db.read() as session:
        return share_of(session, pool, reviewer)[0]


def next_task(workspace: Workspace, reviewer: Key, rubric_name: str, round_id: str | None) -> Turn:
    """Asking again gives the same task, on any device, until it is answered or put off."""
    pool = find_pool(workspace, reviewer, rubric_name, round_id)
    with workspace.db.write(lock=lock_of(rubric_name)) as session:
        share, free = share_of(session, pool, reviewer)
        if not free:
            return Turn(assignment=share, task=None)
        row = free[0].tasks.get(reviewer.name) or new_task(session, pool, free[0], reviewer)
        row.state, row.since = "held", now()
        return Turn(assignment=share, task=shown_task(session, pool.rubric, row))


def get_task(workspace: Workspace, reviewer: Key, task_id: str) -> Task:
    rubric = _rubric_of(workspace, reviewer, task_id)
    with workspace.db.read() as session:
        return shown_task(session, rubric, _own_task(session, reviewer, task_id))


def answer_task(workspace: Workspace, reviewer: Key, task_id: str, given: Answers) -> Task:
    """Sending the same answers again changes nothing. A late answer is kept, whoever has the item by now."""
    rubric = _rubric_of(workspace, reviewer, task_id)
    if given.answers.keys() != rubric.criteria.keys():
        raise BadInput(f"Give one answer for each of: {', '.join(rubric.criteria)}.")
    with workspace.db.write(lock=lock_of(rubric.name)) as session:
        row = _own_task(session, reviewer, task_id)
        stored = items.numbered(session, [row.item])[row.item]
        seconds = seconds_spent(own_answers(session, rubric, row)) + (given.seconds or 0)
        critique = (given.critique or "").strip() or None
        answers = []
        for name, answer in given.answers.items():
            new = NewReview(item_id=stored.item_id, criterion=name, critique=critique, **answer.model_dump())
            review = checked(rubric, stored, new, reviewer, called="This item")
            review.score = None if review.score is None else turned(review.score, row.swapped)
            review.swapped, review.seconds = row.swapped, round(seconds, 2) or None
            answers.append((row.item, review))
        append_changes(session, rubric, answers, sampled=row.pool != reviewing.QUEUE)
        if row.state != "answered":
            row.state, row.since = "answered", now()
        return shown_task(session, rubric, row)


def postpone_task(workspace: Workspace, reviewer: Key, task_id: str) -> Task:
    """It comes back after their other items, unless another reviewer takes it first."""
    rubric = _rubric_of(workspace, reviewer, task_id)
    with workspace.db.write(lock=lock_of(rubric.name)) as session:
        row = _own_task(session, reviewer, task_id)
        if row.state == "held":
            row.state, row.since = "later", now()
        return shown_task(session, rubric, row)


def find_pool(workspace: Workspace, reviewer: Key, rubric_name: str, round_id: str | None) -> Pool:
    if round_id:
        round_ = get_round(workspace, rubric_name, round_id)
        # A round's report is on the version that it was drawn under, so those are the questions to ask.
        return Pool(served(workspace, rubric_name, round_.rubric_version).rubric, round_)
    in_force = served(workspace, rubric_name)
    return Pool(in_force.rubric, None, *queue.waiting_for(workspace, in_force, reviewer))


def share_of(session: Session, pool: Pool, reviewer: Key) -> tuple[Assignment, list[Slot]]:
    """With the items that are open to them, in the order to take them in."""
    team, every = invited(session), pool.slots(session)
    closed = bool(pool.round and pool.round.closed_at)
    free = [] if closed else [slot for slot in every if slot.is_open_to(reviewer, team)]
    later = [slot for slot in free if slot.state_for(reviewer) == "later"]
    sooner = [slot for slot in free if slot.state_for(reviewer) != "later"]
    sooner.sort(key=lambda slot: slot.state_for(reviewer) != "held")
    later.sort(key=lambda slot: slot.tasks[reviewer.name].since)

    history = reviewing.answered(session, pool.rubric.name, pool.id, reviewer.name)
    done = [slot.answered[reviewer.name] for slot in every if reviewer.name in slot.answered]
    share = Assignment(
        rubric=pool.rubric.name,
        round_id=pool.round.id if pool.round else None,
        name=pool.round.name if pool.round else reviewing.QUEUE,
        done=len(done if pool.round else history),
        left=len(free),
        more=pool.more,
        seconds=sum(map(seconds_spent, done)),
        closed=closed,
        last_task=history[-1] if history else None,
    )
    return share, sooner + later


def new_task(session: Session, pool: Pool, slot: Slot, reviewer: Key) -> TaskRow:
    row = TaskRow(
        id=new_id(),
        item=slot.item,
        rubric=pool.rubric.name,
        version=pool.rubric.version,
        pool=pool.id,
        reviewer=reviewer.name,
        swapped=pool.rubric.compare and secrets.choice((True, False)),
        state="answered" if reviewer.name in slot.answered else "held",
    )
    session.add(row)
    return row


def lock_of(rubric_name: str) -> str:
    return f"{rubric_name} tasks"


def _rubric_of(workspace: Workspace, reviewer: Key, task_id: str) -> Rubric:
    with workspace.db.read() as session:
        row = _own_task(session, reviewer, task_id)
    return served(workspace, row.rubric, row.version).rubric


def _own_task(session: Session, reviewer: Key, task_id: str) -> TaskRow:
    row = reviewing.task(session, task_id)
    if row is None or row.reviewer != reviewer.name:
        raise NotFound(f"You have no task {task_id!r}.", code="unknown_task")
    return row
