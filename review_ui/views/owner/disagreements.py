"""Where the judge and reviewers differ most, and where reviewers conflict with each other."""

import streamlit as st

from judge.core.base import fingerprint
from judge.core.report import Disagreement
from judge.core.rubric import Rubric
from review_ui.session import client
from review_ui.views.owner.frame import acting, announce, empty_state, kept, report_of
from review_ui.widgets.figures import answer, counted, show_heading
from review_ui.widgets.grade import show_item_or_absence, show_reviews, show_stored
from review_ui.widgets.text import label


def show(rubric: Rubric) -> None:
    with_judge, between = st.tabs(["Judge and reviewers", "Between reviewers"])
    with between:
        _show_conflicts(rubric)
    with with_judge:
        _show_worst(rubric)


def _show_worst(rubric: Rubric) -> None:
    report = report_of(rubric)
    worst = {name: each.disagreements for name, each in report.criteria.items() if each.disagreements}
    if not worst:
        empty_state("None so far. They appear here once reviewers have scored what the judge did.", "rounds", "Rounds")
        return
    with st.container(horizontal=True):
        name = st.selectbox("Criterion", list(worst), width=240)
        cases = {f"{rank}. {_gist(each)}": each for rank, each in enumerate(worst[name], 1)}
        case = cases[st.selectbox("The largest disagreements", list(cases))]
    with st.container(border=True):
        show_heading(f"Item {case.item_id}")
        show_stored(rubric.name, case.item_id, case.content_hash, report.judge)


def _gist(case: Disagreement) -> str:
    return f"Judge: {answer(case.judge_score)}. Reviewers: {', '.join(answer(each.score) for each in case.answers)}"


def _show_conflicts(rubric: Rubric) -> None:
    if not (conflicts := kept(rubric, "conflicts", lambda: client().conflicts(rubric.name))):
        empty_state("There is nothing to settle. When two reviewers answer differently, the output appears here.")
        return
    st.caption("Your answer becomes the output's verdict. The reviewers' own answers still count for agreement.")
    cases = {fingerprint(each.item_id, each.content_hash, each.criterion): each for each in conflicts}
    names = {key: f"{each.criterion}, item {each.item_id}" for key, each in cases.items()}
    key = st.selectbox(f"{counted(len(cases), 'conflict')} to settle", list(cases), format_func=names.__getitem__)
    case, criterion = cases[key], rubric.criteria[cases[key].criterion]
    content, opinions = st.container(border=True).columns(2, gap="medium")
    with content:
        show_item_or_absence(case.item)
    with opinions:
        show_heading(criterion.question)
        show_reviews(case.reviews)
        meanings = {str(level): text for level, text in (criterion.levels or criterion.labels or {}).items()}
        levels = {
            label(": ".join(filter(None, [answer(level), meanings.get(str(level))]))): level
            for level in rubric.scale(case.criterion).levels
        }
        # Keyed by the conflict, so that an answer can never land on the next one.
        with st.form(f"settle-{key}", border=False):
            chosen = st.radio("Your answer", list(levels), index=None)
            critique = st.text_input("Why (optional)").strip() or None
            wanted = st.form_submit_button("Settle", type="primary")
        if wanted and chosen is None:
            st.error("Choose an answer first.")
        elif wanted and chosen:
            with acting():
                given = {"content_hash": case.content_hash, "critique": critique}
                client().settle(rubric.name, case.item_id, case.criterion, levels[chosen], **given)
                announce(f"Settled {names[key]}.")
