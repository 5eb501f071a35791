"""The questions, answered by key or by touch.

Streamlit's own buttons make a round trip for each key, answer twice on a double press, and lose a half-typed note.
This component keeps the draft in the browser and sends one move for each item, again and again until it is handled.
"""

from functools import cache
from pathlib import Path

import streamlit as st

from judge.core.base import Value
from judge.core.task import Answer, Disputed, Task
from review_ui import session

_KEY = "answer_panel"


class Move(Value):
    """Leaving a task, with its answers if they are to be saved."""

    id: str
    task: str | None
    answers: dict[str, Answer] | None = None
    critique: str | None = None
    seconds: float | None = None
    later: bool = False
    to: str | None = None
    """An earlier task to show. Null for the next one."""


class Progress(Value):
    title: str
    done: int
    total: int
    words: str


def pending_move() -> Move | None:
    sent = st.session_state.pop("pending_move", None)
    return Move.model_validate(sent) if sent else None


def show_panel(
    task: Task | None,
    progress: Progress,
    disputed: Disputed | None,
    *,
    back: str | None,
    onward: str | None,
    handled: str | None,
    refused: bool,
) -> None:
    """`handled` is the id of the last move dealt with. If it was `refused`, the browser keeps its draft."""
    data = {
        "visitor": session.me().name,
        "task": task and task.model_dump(mode="json", exclude={"item"}),
        "progress": progress.model_dump(),
        "differences": {each.criterion: each.model_dump() for each in disputed.differences} if disputed else {},
        "back": back,
        "onward": onward,
        "handled": handled,
        "refused": refused,
    }
    script = "\n".join(map(_source, ("keys.js", "view.js", "panel.js")))
    panel = st.components.v2.component(_KEY, css=_source("panel.css"), js=script)
    panel(key=_KEY, data=data, on_move_change=_receive)


def _receive() -> None:
    st.session_state["pending_move"] = st.session_state[_KEY].move


@cache
def _source(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")
