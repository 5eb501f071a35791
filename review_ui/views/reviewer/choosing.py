"""Which round or queue to work on. The choice is kept in the address, so that it survives a refresh."""

import streamlit as st

from judge.core.task import Assignment
from review_ui.widgets.text import label


def title_of(assignment: Assignment) -> str:
    return f"{assignment.rubric} · {assignment.name}"


def choose(assignments: list[Assignment]) -> Assignment:
    """By default the first that has work, else the newest."""
    if len(assignments) == 1:
        return assignments[0]
    by_id = {each.round_id or each.rubric: each for each in assignments}
    if st.query_params.get("on") not in by_id:
        st.query_params["on"] = next((name for name, each in by_id.items() if each.left), list(by_id)[-1])
    st.session_state["chosen_assignment"] = st.query_params["on"]
    st.selectbox(
        "Working on",
        by_id,
        format_func=lambda name: title_of(by_id[name]),
        key="chosen_assignment",
        on_change=lambda: st.query_params.update(on=st.session_state["chosen_assignment"]),
        label_visibility="collapsed",
        width=340,
    )
    return by_id[st.query_params["on"]]


def offer_another(assignments: list[Assignment], finished: Assignment) -> None:
    others = (each for each in assignments if each.left and title_of(each) != title_of(finished))
    if (other := next(others, None)) and st.button(label(f"Go on to {title_of(other)}")):
        st.query_params["on"] = other.round_id or other.rubric
        st.rerun()
