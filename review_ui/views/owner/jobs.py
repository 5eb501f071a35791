"""Paid work: its price first, then its progress."""

from collections.abc import Collection
from typing import Unpack

import streamlit as st

from judge.client.refinement import JobFields
from judge.core.job import Job, JobKind
from judge.core.rubric import Rubric
from review_ui.session import client
from review_ui.views.owner.frame import acting, follow
from review_ui.widgets.figures import counted, dollars, when
from review_ui.widgets.text import label, refusals_shown

_NAMES = {
    "proposal": "Proposal",
    "trial": "New trial",
    "evidence": "New evidence",
    "ranking": "Ranking",
    "audit": "Audit",
    "drift": "Drift check",
    "regrade": "Grading again",
    "weekly": "Follow-up of the last round",
}


def offer_job(rubric: Rubric, kind: JobKind, title: str, **fields: Unpack[JobFields]) -> None:
    """A button that states the cost and asks before anything is spent."""

    @st.dialog(title)
    def confirm() -> None:
        with refusals_shown():
            budget = int(st.number_input("Most judge calls", 0, 1_000_000, 999, step=100))
            wanted: JobFields = {**fields, "max_calls": budget}
            st.text(client().job_cost(rubric.name, kind, **wanted).summary)
            if st.button("Start", type="primary"):
                with acting("Starting…"):
                    client().start_job(rubric.name, kind, **wanted)

    if st.button(title, key=f"offer-{title}"):
        confirm()


def show_latest(rubric: Rubric, kinds: Collection[str]) -> None:
    """The newest job of these kinds, and any that is still running."""

    def latest() -> list[Job]:
        own = [job for job in client().jobs(rubric.name) if job.kind in kinds]
        return own[:1] + [job for job in own[1:] if job.status == "running"]

    follow(latest, _show_job)


def _show_job(job: Job) -> None:
    title = f"{_NAMES[job.kind]}, {when(job.started_at)}"
    spent = f"{counted(job.judge_calls, 'judge call')}, cost {dollars(job.cost_usd)}"
    if job.status == "running":
        st.info(label(f"{title}: running, with {spent} so far. You can leave this page."), icon="spinner")
    elif job.error:
        st.error(label(f"{title}, failed: {job.error.message}"))
    elif found := job.findings:
        # Trials and drift have displays of their own, which their summaries would only repeat.
        told = "" if found.drift else found.summary
        if found.trials and job.kind != "trial":
            told = f"{counted(len(found.trials), 'candidate')} tried."
        (st.info if told else st.caption)(label(f"{title} ({spent}). {' '.join([told, *found.notes])}"))
