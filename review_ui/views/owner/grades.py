"""Browsing grades, newest first."""

from typing import Any

import streamlit as st

from judge.client.grades import FilterFields
from judge.core.base import fingerprint
from judge.core.grade import Grade
from judge.core.rubric import Rubric
from review_ui.session import client
from review_ui.views.owner.frame import empty_state
from review_ui.widgets.figures import answer, show_heading
from review_ui.widgets.grade import DECIDED_BY, show_detail, verdict_of

_FILTERS: dict[str, FilterFields] = {
    "All": {},
    "Passed": {"passed": True},
    "Failed": {"passed": False},
    "Needs review": {"status": "needs_review"},
    "Not scored": {"status": "error"},
}


def show(rubric: Rubric) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        chosen = st.segmented_control("Verdict", list(_FILTERS), default="All", label_visibility="collapsed") or "All"
        item_id = st.text_input("Item id", placeholder="Find by item id", label_visibility="collapsed").strip()
    view = st.session_state.get("grades_view")
    if not view or view["of"] != (rubric.name, chosen, item_id):
        view = st.session_state["grades_view"] = {"of": (rubric.name, chosen, item_id), "cursors": [None]}
    cursors = view["cursors"]

    def turn(to: list[str | None]) -> None:
        view.update(cursors=to, picked=None)

    wanted: FilterFields = {**_FILTERS[chosen], "item_id": item_id or None, "newest_first": True}
    page = client().page_of_grades(rubric.name, limit=50, cursor=cursors[-1], **wanted)
    if page.data:
        _show_list(rubric, page.data, view)
    elif page.next_cursor:
        empty_state("None among these grades. Press **Older** to search further back.")
    elif chosen == "All" and not item_id:
        empty_state("Nothing has been graded with this rubric yet.", "add-data", "Upload outputs to grade")
    else:
        empty_state("No grade matches. Choose **All**, or clear the item id.")
    with st.container(horizontal=True, horizontal_alignment="right", vertical_alignment="center"):
        if page.data:
            st.caption("The scores are the judge's own. Click a row to read it below.", width="stretch")
        if page.next_cursor or len(cursors) > 1:
            st.button("Newer", disabled=len(cursors) == 1, on_click=turn, args=[cursors[:-1]])
            st.button("Older", disabled=not page.next_cursor, on_click=turn, args=[[*cursors, page.next_cursor]])
    if page.data:
        detail = client().grade_detail(view.get("picked") or page.data[0].id)
        with st.container(border=True):
            show_heading(f"Item {detail.grade.item_id}")
            show_detail(detail)


def _show_list(rubric: Rubric, grades: list[Grade], view: dict[str, object]) -> None:
    key = f"grades-{fingerprint([grade.id for grade in grades])}"

    def pick() -> None:
        """Reads the list that was clicked: new grades may have moved the rows since."""
        if cells := st.session_state[key].selection.cells:
            view["picked"] = grades[cells[0][0]].id

    columns = {f"criterion {name}": name for name in rubric.criteria}
    rows = [
        {"Item": grade.item_id, "Verdict": verdict_of(grade), "Decided by": DECIDED_BY.get(grade.decided_by or "", "")}
        | {key: answer(each.score if (each := grade.criteria.get(name)) else None) for key, name in columns.items()}
        | {"Graded (UTC)": f"{grade.created_at:%Y-%m-%d %H:%M}"}
        for grade in grades
    ]
    config: dict[str, Any] = {**columns, "Item": st.column_config.TextColumn(width=190)}
    height = min(250, 38 + 35 * len(rows))
    st.dataframe(rows, height=height, column_config=config, key=key, on_select=pick, selection_mode="single-cell")
