"""The owner's pages: the whole loop without a terminal."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import streamlit as st
from streamlit.delta_generator import DeltaGenerator
from streamlit.navigation.page import StreamlitPage

from judge.core.rubric import Rubric
from review_ui.views.owner import (
    calibration,
    disagreements,
    grades,
    improve,
    overview,
    people,
    report,
    rounds,
    rubrics,
    uploads,
)
from review_ui.views.owner.frame import choose_rubric, show_news

_SIDEBAR_PIXELS = 220
_OF_A_RUBRIC: list[tuple[str, str, str, Callable[[Rubric], None]]] = [
    ("overview", "Overview", "dashboard", overview.show),
    ("rubric", "Rubric", "edit_note", rubrics.show),
    ("add-data", "Add data", "upload", uploads.show),
    ("grades", "Grades", "list_alt", grades.show),
    ("rounds", "Rounds", "event_repeat", rounds.show),
    ("disagreements", "Disagreements", "compare_arrows", disagreements.show),
    ("calibration", "Calibration", "tune", calibration.show),
    ("improve", "Improve the judge", "trending_up", improve.show),
    ("report", "Report", "description", report.show),
]


def pages() -> list[StreamlitPage]:
    st.set_page_config(initial_sidebar_state=_SIDEBAR_PIXELS)
    shown = [
        st.Page(partial(_of_a_rubric, title, show), title=title, icon=f":material/{icon}:", url_path=path)
        for path, title, icon, show in _OF_A_RUBRIC
    ]
    return [*shown, st.Page(_people, title="People and keys", icon=":material/group:", url_path="people")]


def _of_a_rubric(title: str, show: Callable[[Rubric], None]) -> None:
    with _heading(title):
        rubric = choose_rubric()
    if rubric:
        show(rubric)
    else:
        st.subheader("Start with a rubric", anchor=False)
        rubrics.show_new()


def _people() -> None:
    _heading("People and keys")
    people.show()


def _heading(title: str) -> DeltaGenerator:
    st.html(Path(__file__).with_name("style.css"))
    row = st.container(horizontal=True, vertical_alignment="center")
    row.header(title, anchor=False)
    show_news()
    return row
