"""Proposals and trials, choosing a judge, audits and drift."""

import streamlit as st

from judge.core.audit import Audit
from judge.core.glossary import format_number
from judge.core.job import Findings
from judge.core.rubric import Rubric
from review_ui.session import client
from review_ui.views.owner.frame import empty_state, report_of
from review_ui.views.owner.jobs import offer_job, show_latest
from review_ui.views.owner.trials import STATES, show_trial
from review_ui.widgets.figures import Cell, counted, dollars, figure, show_heading, show_table, when
from review_ui.widgets.grade import show_stored
from review_ui.widgets.text import label

_CHANGED = {True: "Changed", False: "No change found", None: "Cannot tell yet"}


def show(rubric: Rubric) -> None:
    found = [job.findings for job in client().jobs(rubric.name) if job.findings]
    trials, judges, audits, drift = st.tabs(["Proposals and trials", "Choose a judge", "Audits", "Drift"])
    with trials:
        _show_trials(rubric, found)
    with judges:
        _show_ranking(rubric, found)
    with audits:
        _show_audits(rubric)
    with drift:
        _show_drift(rubric)


def _show_trials(rubric: Rubric, found: list[Findings]) -> None:
    st.caption(
        "A proposal drafts new guidance and examples from your reviews. Each draft goes on trial against the active "
        "version, and gathers evidence from every round. Nothing changes until you promote one."
    )
    trials = sorted(client().trials(rubric.name), key=lambda trial: trial.status != "recommended")
    with st.container(horizontal=True):
        offer_job(rubric, "proposal", "Propose improvements")
        if any(trial.status == "open" for trial in trials):
            offer_job(rubric, "evidence", "Use the newest reviews")
    show_latest(rubric, ["proposal", "trial", "evidence", "weekly"])
    if rewordings := next((each.rewordings for each in found if each.rewordings), None):
        with st.expander("Questions that reviewers may find unclear"):
            rows = ([each.criterion, each.reason, each.suggestion or ""] for each in rewordings)
            show_table(["Criterion", "Why", "Suggested wording"], rows)
    if not trials:
        empty_state(
            "Nothing is on trial. Close a round and press **Propose improvements**, or try an edit of your own.",
            "rubric",
            "Edit the rubric",
        )
        return
    # A trial's status stays out of its label, so that the choice outlasts a promotion.
    names = {trial.id: f"{when(trial.opened_at)}: {trial.candidate.summary}" for trial in trials}
    counts = (
        f"{sum(trial.status == status for trial in trials)} {title.lower()}"
        for status, (title, _) in STATES.items()
        if any(trial.status == status for trial in trials)
    )
    chosen = st.selectbox(
        f"Trials: {', '.join(counts)}", list(names), format_func=names.__getitem__, key=f"trial-{rubric.name}"
    )
    with st.container(border=True):
        show_trial(rubric, chosen)


def _show_ranking(rubric: Rubric, found: list[Findings]) -> None:
    st.caption("Ranks the configured models by how well they predict your reviewers, once calibrated, and by cost.")
    offer_job(rubric, "ranking", "Rank the judges")
    show_latest(rubric, ["ranking"])
    if not (ranking := next((each.ranking for each in found if each.ranking), None)):
        empty_state("No ranking yet. It needs reviewed outputs, and two or more models in `JUDGE_MODELS`.")
        return
    rows: list[list[Cell]] = [
        [
            (each.name, "The choice" if each.name == ranking.choice else "Detectably worse" * each.detectably_worse),
            figure(each.agreement),
            dollars(each.cost_usd and 1000 * each.cost_usd),
            f"{each.unscored:,}",
        ]
        for each in ranking.contenders
    ]
    show_table(["Judge", "Explained", "Cost of 1,000 grades", "Not scored"], rows)
    st.caption("Explained: the share of the variation in reviews that a judge predicts. 1 is perfect, and 0 is none.")
    models = {each.name: each.models for each in ranking.contenders}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = st.selectbox("Judge", sorted(models, key=lambda name: name != ranking.choice), width=380)
        offer_job(rubric, "trial", "Put this judge on trial", models=models[chosen])


def _show_audits(rubric: Rubric) -> None:
    st.caption("An audit measures how far things that should not matter, such as length or order, move the judge.")
    offer_job(rubric, "audit", "Audit the judge")
    show_latest(rubric, ["audit"])
    if not (audits := report_of(rubric).audits):
        empty_state("This version has not been audited. Once it has grades, press **Audit the judge**.")
        return
    if flagged := [each for each in audits if each.flagged]:
        with st.container(border=True):
            show_heading("What sways the judge", "Flagged", "bad")
            _show_effects(flagged)
            _show_examples(rubric, flagged)
    if others := [each for each in audits if not each.flagged]:
        with st.expander(f"Not flagged, or not measured: {counted(len(others), 'audit')}", expanded=not flagged):
            _show_effects(others)


def _show_effects(audits: list[Audit]) -> None:
    rows: list[list[Cell]] = [
        [
            (each.title, each.criterion or ""),
            "–" if each.effect.value is None else figure(each.effect, "signed"),
            each.summary,
        ]
        for each in audits
    ]
    show_table(["Audit", "Effect", "Finding"], rows)


def _show_examples(rubric: Rubric, audits: list[Audit]) -> None:
    examples = {
        f"{shown.item_id}: {each.title}, {each.criterion or 'overall'} {format_number(shown.effect, 'signed')}": shown
        for each in audits
        for shown in each.examples
    }
    if examples:
        example = examples[st.selectbox("An output on which it shows, with its stored grade", list(examples))]
        show_stored(rubric.name, example.item_id, example.content_hash)


def _show_drift(rubric: Rubric) -> None:
    st.caption(
        "Scores can move because the judge changed, the outputs changed, or the reviewers did. This tells which."
    )
    offer_job(rubric, "drift", "Check for drift now")
    show_latest(rubric, ["drift"])
    if drift := report_of(rubric).drift:
        (st.warning if drift.alarm else st.info)(label(drift.summary))
        rows: list[list[Cell]] = [
            [f"The {each.cause}", (_CHANGED[each.changed], each.summary)] for each in drift.findings
        ]
        show_table(["Cause", "Finding"], rows)
    else:
        empty_state("There is no finding yet. Drift is checked by itself after each round closes.")
    if news := client().announcements(rubric.name)[:20]:
        with st.expander("What happened by itself"):
            show_table(["When", "What"], ([when(each.created_at), each.text] for each in news))
