"""Starting, editing and trying a rubric, and going back to an earlier version."""

import streamlit as st
from pydantic import ValidationError

from judge.core.errors import BadInput, Conflict
from judge.core.item import Item
from judge.core.rubric import Rubric
from review_ui.session import client
from review_ui.views.owner.frame import acting, announce, empty_state, report_of, show_starter_notice
from review_ui.views.owner.jobs import offer_job, show_latest
from review_ui.widgets.figures import counted, show_heading, show_table, when
from review_ui.widgets.grade import show_grade
from review_ui.widgets.text import label, refusals_shown, show_text


def show(rubric: Rubric) -> None:
    edit, versions, new = st.tabs(["Edit and try", "Versions", "New rubric"])
    with edit:
        notices = st.container()
        writing, trying = st.columns([3, 2], gap="medium")
        draft = None
        with writing, refusals_shown():
            draft = _edit(rubric)
        with trying, refusals_shown():
            _try(draft)
    with versions:
        _show_versions(rubric)
    with new:
        show_new()
    # Last, so that the editor does not wait for the report.
    with notices:
        _show_after_change(rubric)


def show_new() -> None:
    st.caption(
        "A rubric holds the questions that the judge and your reviewers both answer. Pick one, then make it yours."
    )
    starters = {each.name: each for each in client().starters()}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        starter = starters[st.selectbox("Start from", list(starters))]
        name = st.text_input("Name it", placeholder=starter.name).strip() or starter.name
        wanted = st.button("Create rubric", type="primary")
    if wanted:
        with acting():
            if any(each.name == name for each in client().rubrics()):
                raise Conflict(f"There is already a rubric named {name}. Choose another name.")
            st.session_state["created_rubric"] = client().put_rubric(_renamed(starter, name)).name
            announce(f"Created {name}. You can change its questions under Rubric.")
    show_text(starter.description or "", quiet=True)
    rows = ([name, each.question, starter.scale(name).describe()] for name, each in starter.criteria.items())
    show_table(["Criterion", "Question", "Answers"], rows)


def _renamed(starter: Rubric, name: str) -> Rubric:
    try:
        return starter.changed(name=name)
    except ValidationError:
        raise BadInput("A name has up to 100 letters, digits and hyphens, and no spaces: billing-replies.") from None


def _edit(rubric: Rubric) -> Rubric:
    state, key, base = st.session_state, f"draft-{rubric.name}", f"draft-base-{rubric.name}"
    # Text that has not been edited follows the active version. An edit is kept until it is saved or discarded.
    if state.get(key) in (None, state.get(base)):
        state[key] = state[base] = client().rubric_yaml(rubric)
    with st.container(key="cj-editor"):
        text = st.text_area("The rubric, as YAML", key=key, height=440, persist_state="session")
    buttons = st.container(horizontal=True)
    if text != state[base]:
        st.button("Discard my changes", type="tertiary", on_click=state.update, args=[{base: text}])
    draft = client().read_rubric(text)
    if draft.name != rubric.name:
        raise BadInput(f"Keep the line name: {rubric.name}. To start another rubric, use the tab New rubric.")
    changed = draft.version != rubric.version
    with buttons:
        # Never disabled: the click that leaves the text box is also the one that reports the edit.
        wanted = st.button("Save as the active version", type="primary")
        if changed:
            offer_job(rubric, "trial", "Put it on trial first", edit=draft)
        st.download_button("Download", text, f"{rubric.name}.yaml", on_click="ignore")
    if wanted:
        with acting():
            client().put_rubric(draft)
            state[base] = text
            announce(f"Version {draft.version} is {'now' if changed else 'already'} the active one.")
    if changed:
        st.caption("A new version starts without a calibration. A trial first shows whether it is really better.")
        st.code(client().rubric_difference(rubric, draft), "diff", wrap_lines=True)
    return draft


def _try(draft: Rubric | None) -> None:
    fields = {"input": "Input", "output": "Output", "context": "Context", "reference": "Reference answer"}
    if draft and draft.compare:
        fields = {"input": "", "output": "", "output_b": "Output B"} | fields
    with st.form("try"):
        show_heading("Try it on an output")
        typed = {field: st.text_area(title, height=80, key=f"try-{field}") for field, title in fields.items()}
        wanted = st.form_submit_button("Try it")
        st.caption("It uses the text in the editor. The output is not stored, and joins no round.")
    if wanted and draft:
        item = Item.model_validate({field: text for field, text in typed.items() if text or "output" in field})
        with st.spinner("Grading…"):
            grade = client().try_draft(draft, item)
        show_grade(grade)
    show_starter_notice()


def _show_after_change(rubric: Rubric) -> None:
    """What a new version needs before it has figures of its own."""
    report = report_of(rubric)
    criteria = report.criteria
    for name, criterion in criteria.items():
        if waiting := criterion.labels.unconfirmed:
            with st.container(border=True):
                show_text(
                    f"The wording of {name} has changed, so {counted(waiting, 'earlier review')} no longer count."
                )
                if st.button("They still apply", key=f"carry-{name}"):
                    with acting():
                        announce(f"{counted(client().confirm_carry_over(rubric.name, name).rows, 'review')} now count.")
    if unscored := max((each.labels.not_scored for each in criteria.values()), default=0) + report.stale_grades:
        with st.container(border=True):
            show_text(f"There is no current score for {counted(unscored, 'reviewed output')}, which calibration needs.")
            offer_job(rubric, "regrade", "Grade them and recalibrate")
    show_latest(rubric, ["regrade", "trial"])


def _show_versions(rubric: Rubric) -> None:
    others = {each.version: each for each in client().versions(rubric.name) if not each.active}
    st.caption(f"The active version is {label(rubric.version)}. No version is ever changed or lost.")
    if not others:
        empty_state("This is the only version. Each edit that you save adds one here.")
        return
    version = st.selectbox(
        "Another version", list(others), format_func=lambda each: f"{each}, {when(others[each].created_at)}", width=380
    )
    st.caption("What would change if it became the active one:")
    st.code(client().rubric_difference(rubric, others[version].rubric), "diff", wrap_lines=True)
    if st.button("Make this version active", key=f"activate-{version}"):
        with acting():
            client().put_rubric(others[version].rubric)
            announce(f"Version {version} is active, with any calibration that it had.")
