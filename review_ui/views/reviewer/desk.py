"""The desk: an item on one side, the questions on the other, and what a key press sets in motion."""

from collections.abc import Callable
from dataclasses import dataclass

import streamlit as st

from judge.core.errors import Refusal, Unauthorized, Unavailable
from judge.core.task import Assignment, Disputed, Reveal, Task, Turn
from review_ui import session
from review_ui.views.reviewer.choosing import title_of
from review_ui.widgets.answer_panel import Move, Progress, pending_move, show_panel
from review_ui.widgets.item import item_html
from review_ui.widgets.text import label, paragraph


@dataclass
class Place:
    """Where the visitor has wandered. Losing it loses nothing: the server knows their next item."""

    revisiting: str | None = None
    reveal: Reveal | None = None
    """Set while they walk through the items on which the judge differed."""
    handled: str | None = None
    refused: bool = False

    def start_reveal(self, reveal: Reveal) -> None:
        self.reveal, self.revisiting = reveal, reveal.disputed[0].task.id if reveal.disputed else None


@st.fragment
def show_desk(assignment: Assignment, when_finished: Callable[[Assignment, Place], None]) -> None:
    place = st.session_state.setdefault(f"place in {title_of(assignment)}", Place())
    notices = st.container()
    try:
        if (move := pending_move()) and move.id != place.handled and (problem := _make(move, place)):
            notices.error(label(problem))
        _show(assignment, place, when_finished)
    except Unauthorized:
        st.rerun()
    except Refusal as refusal:
        notices.error(label(refusal))
        st.button("Try again")


def _make(move: Move, place: Place) -> Refusal | None:
    """A move names its own task, so it is safe however late it comes and however often."""
    try:
        if move.task and move.answers:
            session.client().answer_task(move.task, move.answers, critique=move.critique, seconds=move.seconds)
        elif move.task and move.later:
            session.client().postpone_task(move.task)
    except Unauthorized, Unavailable:
        raise  # Left unacknowledged, the move is sent again.
    except Refusal as refusal:
        place.handled, place.refused = move.id, True
        return refusal
    place.handled, place.refused, place.revisiting = move.id, False, move.to
    return None


def _show(assignment: Assignment, place: Place, when_finished: Callable[[Assignment, Place], None]) -> None:
    turn = _next_turn(assignment)
    share = turn.assignment
    task = session.client().task(place.revisiting) if place.revisiting else turn.task
    progress = Progress(title=title_of(share), done=share.done, total=share.done + share.left, words=_words(share))
    back, onward = task.previous if task else share.last_task, None

    walk = {each.task.id: each for each in place.reveal.disputed} if place.reveal else {}
    if disputed := walk.get(place.revisiting or ""):
        order = [None, *walk, None]
        at = order.index(place.revisiting)
        back, onward = order[at - 1], order[at + 1]
        progress = Progress(title="You and the judge", done=at, total=len(walk), words=f"{at} of {len(walk)}")

    with st.container(key="desk" if task else "finished"):
        reading, answering = st.columns([7, 5], gap="medium")
    with reading:
        if task:
            _show_content(task, disputed)
        else:
            when_finished(share, place)
    with answering:
        # Also with no task, so that the last move is acknowledged and the way back stays open.
        show_panel(task, progress, disputed, back=back, onward=onward, handled=place.handled, refused=place.refused)


def _next_turn(assignment: Assignment) -> Turn:
    turn = session.client().next_task(assignment.rubric, assignment.round_id)
    while turn.task is None and turn.assignment.more:
        turn = session.client().next_task(assignment.rubric, assignment.round_id)
    return turn


def _show_content(task: Task, disputed: Disputed | None) -> None:
    content = item_html(task.item) if task.item else paragraph("The text of this item has been erased.", "cj-quiet")
    if disputed and disputed.swapped:
        content = paragraph("In the judge's written reasons, A and B are the other way round.", "cj-quiet") + content
    # The panel takes no answer unless this mark matches the task that it holds.
    st.html(f'<div class="cj-reading" tabindex="-1" data-task="{task.id}">{content}</div>')


def _words(share: Assignment) -> str:
    if share.round_id is None:
        return f"{share.left}{'+' if share.more else ''} waiting"
    words = f"{share.done} of {share.done + share.left} done"
    if share.done >= 3 and share.seconds and share.left:
        words += f" · about {max(1, round(share.seconds / share.done * share.left / 60))} min left"
    return words
