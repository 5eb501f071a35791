"""The latest runs, with their progress."""

import streamlit as st

from judge.core.rubric import Rubric
from judge.core.run import Run
from review_ui.session import client
from review_ui.views.owner.frame import acting, follow
from review_ui.widgets.figures import counted, dollars, show_heading, when
from review_ui.widgets.text import label

_RUNS_SHOWN = 5
_TONES = {"done": "good", "running": "fair", "paused": "bad"}


def show_runs(rubric: Rubric) -> None:
    follow(lambda: client().runs(rubric.name, limit=_RUNS_SHOWN), _show_run)


def _show_run(run: Run) -> None:
    with st.container(border=True):
        title = f"{counted(run.total, 'output')}, {when(run.created_at)}"
        show_heading(title, run.status.capitalize(), _TONES.get(run.status, "quiet"))
        spent = f"Cost: {dollars(run.spent_usd)}{f', and unknown for {run.unpriced:,}' * bool(run.unpriced)}."
        st.progress(
            run.finished / max(run.total, 1), f"{run.graded:,} graded, {run.errors:,} not scored. {label(spent)}"
        )
        if run.reason:
            st.warning(label(run.reason.message))
        if run.status == "running":
            if st.button("Stop", key=f"stop-{run.id}"):
                with acting():
                    client().cancel_run(run.id)
        elif run.status in ("paused", "cancelled") or run.errors:
            with st.container(horizontal=True, vertical_alignment="bottom"):
                cap = run.max_usd and st.number_input("Limit ($)", 0.0, value=run.max_usd, key=run.id, width=160)
                done = run.status == "done"
                wanted = st.button("Try the unscored again" if done else "Go on", key=f"resume-{run.id}")
            if wanted:
                with acting():
                    client().resume_run(run.id, retry_errors=done, max_usd=cap)
