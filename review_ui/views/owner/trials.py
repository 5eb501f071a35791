"""A candidate on trial: the difference, the evidence, the items fixed and broken, and the decision."""

import streamlit as st

from judge.core.item import TEXT_FIELDS, ItemText
from judge.core.rubric import Rubric
from judge.core.trial import Trial
from review_ui.session import client
from review_ui.views.owner.frame import acting, announce
from review_ui.widgets.figures import Cell, answer, figure, show_heading, show_table
from review_ui.widgets.grade import show_stored
from review_ui.widgets.item import show_item
from review_ui.widgets.text import label, show_text

STATES = {
    "open": ("Undecided", "quiet"),
    "recommended": ("Recommended", "good"),
    "rejected": ("No better", "bad"),
    "promoted": ("Promoted", "fair"),
    "withdrawn": ("Withdrawn", "quiet"),
}


def show_trial(rubric: Rubric, trial_id: str) -> None:
    detail = client().trial(rubric.name, trial_id)
    trial = detail.trial
    show_heading(trial.candidate.summary, *STATES[trial.status])
    show_text(trial.summary)
    _show_decision(rubric, trial)
    difference, evidence = st.columns(2, gap="medium")
    with difference:
        st.code(
            detail.difference, "diff", wrap_lines=True, height=300 if detail.difference.count("\n") > 12 else "content"
        )
    with evidence:
        _show_evidence(trial)
    if detail.examples:
        with st.expander("The examples that the judge would see"):
            for example in detail.examples:
                content, taught = st.container(border=True).columns(2, gap="medium")
                with content:
                    show_item(ItemText.model_validate(example.model_dump(include=set(TEXT_FIELDS))))
                with taught:
                    rows = ([name, answer(score)] for name, score in example.scores.items())
                    show_table(["Criterion", "The answer that it teaches"], rows)
                    if example.note:
                        show_text(example.note, quiet=True)
    if trial.overall:
        _show_changes(rubric, trial)


def _show_evidence(trial: Trial) -> None:
    if not trial.overall:
        st.caption("There is no evidence yet. It comes from the reviews of closed rounds.")
        return
    rows: list[list[Cell]] = [
        [name, figure(each.active)[0], figure(each.candidate)[0], figure(each.gain, "signed")]
        for name, each in [("All criteria", trial.overall), *trial.by_criterion.items()]
    ]
    show_table(["", "Before", "Candidate", "Gain"], rows)
    st.caption(
        "How closely each version follows your reviewers (correlation: 1 is perfect), "
        "on reviews that neither was built from."
    )


def _show_decision(rubric: Rubric, trial: Trial) -> None:
    if trial.status == "promoted":
        if trial.candidate.rubric.version == rubric.version and st.button("Roll back", key=f"back-{trial.id}"):
            with acting():
                announce(client().roll_back(rubric.name, trial.id).summary)
        return
    if trial.status == "withdrawn" or trial.active_version != rubric.version:
        return
    still_apply = None
    if trial.reworded:
        question = label(f"It rewords {', '.join(trial.reworded)}. Do the earlier reviews still apply?")
        still_apply = st.radio(question, [True, False], None, answer, horizontal=True, key=f"apply-{trial.id}")
    proven = trial.status == "recommended"
    with st.container(horizontal=True):
        title = "Promote" if proven else "Promote without proof"
        promote = st.button(title, type="primary" if proven else "secondary", key=f"{title}-{trial.id}")
        withdraw = trial.status != "rejected" and st.button("End the trial", key=f"end-{trial.id}")
    if promote:
        with acting("Promoting and calibrating…"):
            done = client().promote(rubric.name, trial.id, force=not proven, reviews_still_apply=still_apply)
            announce(f"{done.summary} For git, download its YAML under Rubric.")
    if withdraw:
        with acting():
            client().withdraw_trial(rubric.name, trial.id)


def _show_changes(rubric: Rubric, trial: Trial) -> None:
    changes = [("Broken", each) for each in trial.broken] + [("Fixed", each) for each in trial.fixed]
    show_heading(f"{len(trial.fixed):,} fixed, {len(trial.broken):,} broken")
    st.caption(
        "Fixed: once calibrated, only the candidate gives the reviewers' verdict. Broken: only the version before it "
        "does. Beside each output is its stored grade."
    )
    if changes:
        names = [f"{kind}: {change.item_id} ({change.criterion})" for kind, change in changes]
        at = st.selectbox("Read an output", range(len(names)), format_func=names.__getitem__, key=f"read-{trial.id}")
        _, change = changes[at]
        answers = [answer(level) for level in (change.human, change.active, change.candidate)]
        show_table(["Reviewers", "Before, calibrated", "Candidate, calibrated"], [answers])
        show_stored(rubric.name, change.item_id, change.content_hash)
