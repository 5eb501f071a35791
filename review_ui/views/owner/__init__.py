"""The owner's pages: the whole loop without a terminal."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import streamlit as st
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
    shown = {
        path: st.Page(partial(_of_a_rubric, title, show), title=title, icon=f":material/{icon}:", url_path=path)
        for path, title, icon, show in _OF_A_RUBRIC
    }
    shown["people"] = st.Page(_people, title="People and keys", icon=":material/group:", url_path="people")
    st.session_state["owner_pages"] = shown
    return list(shown.values())


def _of_a_rubric(title: str, show: Callable[[Rubric], None]) -> None:
    rubric = choose_rubric()
    _begin(title if rubric else "Start with a rubric")
    if rubric:
        show(rubric)
    else:
        rubrics.show_new()


def _people() -> None:
    _begin("People and keys")
    people.show()


def _begin(title: str) -> None:
    st.html(Path(__file__).with_name("style.css"))
    st.header(title, anchor=False)
    show_news()
