"""The calibration report, to read here or to download."""

import streamlit as st

from judge.core.rubric import Rubric
from review_ui.session import client
from review_ui.views.owner.frame import empty_state, kept, report_of


def show(rubric: Rubric) -> None:
    overall, api = report_of(rubric), client()
    if not (overall.totals.grades or overall.rounds):
        empty_state("The report needs grades, and reviews to compare them with.", "add-data", "Add data")
        return
    names = {"": "All labels"} | {each.id: f"Round {each.name}" for each in reversed(overall.rounds)}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        round_id = st.selectbox("Reviews", list(names), format_func=names.__getitem__, width=220) or None
        judge = st.selectbox("Judge", list(overall.judges), width=260) if len(overall.judges) > 1 else None
        page = kept(
            rubric, (round_id, judge), lambda: api.report_document(rubric.name, "html", round=round_id, judge=judge)
        )
        files = {
            ("HTML", "html"): lambda: page,
            ("Markdown", "md"): lambda: api.report_document(rubric.name, "md", round=round_id, judge=judge),
            ("JSON", "json"): lambda: api.report(rubric.name, round=round_id, judge=judge).model_dump_json(indent=2),
        }
        for (title, ending), write in files.items():
            name = f"{rubric.name}-report.{ending}"
            st.download_button(title, write, name, on_click="ignore", icon=":material/download:")
    # The report escapes users' text and forbids scripts. As they stand, its links would load the app in the frame.
    st.iframe(page.replace('<a href="#', '<a href="about:srcdoc#'), height=900)
