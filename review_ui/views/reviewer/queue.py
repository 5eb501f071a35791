"""The queue: outputs that wait for a person's verdict."""

from functools import partial

import streamlit as st

from judge.core.task import Assignment
from review_ui import session
from review_ui.views.reviewer.choosing import choose, offer_another
from review_ui.views.reviewer.desk import Place, show_desk
from review_ui.widgets.notice import show_notice

_EMPTY = "The queue is empty", "Outputs appear here when they need a person's verdict. Your answer is the one used."


def show() -> None:
    if queues := session.client().assignments(queues=True):
        show_desk(choose(queues), partial(_show_finished, queues))
    else:
        show_notice(*_EMPTY)


def _show_finished(queues: list[Assignment], share: Assignment, _place: Place) -> None:
    show_notice(*_EMPTY)
    with st.container(horizontal=True, horizontal_alignment="center"):
        offer_another(queues, share)
