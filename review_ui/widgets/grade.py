"""A grade beside its item: what the judge said, what people said, and why the verdict is what it is."""

from collections.abc import Sequence

import streamlit as st

from judge.core.glossary import format_number
from judge.core.grade import CriterionGrade, Grade
from judge.core.item import ItemText
from judge.core.queries import GradeDetail
from judge.core.review import Review
from review_ui.session import client
from review_ui.widgets.figures import Cell, answer, dollars, show_heading, show_table, when
from review_ui.widgets.item import show_item
from review_ui.widgets.text import label, show_text

DECIDED_BY = {"person": "a person", "calibration": "the calibration", "judge": "the judge", "checks": "the checks"}
_UNSCORED = {
    "not_applicable": "The judge says that this does not apply.",
    "missing_field": "The item lacks a field that this criterion requires.",
    "check_failed": "A required check failed, so the judge was not asked.",
    "error": "The judge gave no score.",
}
_PRODUCER = {
    "other_family": "",
    "same_family": "The judge is of the same family as the model that wrote the output.",
    "unknown": "It is not known whether the judge is the model that wrote the output.",
}


def verdict_of(grade: Grade) -> str:
    if grade.status == "graded":
        return {True: "Passed", False: "Failed", None: "Not applicable"}[grade.passed]
    return "Needs review" if grade.status == "needs_review" else "Not scored"


def show_stored(rubric: str, item_id: str, content_hash: str | None, judge: str | None = None) -> None:
    """An item's newest grade, by `judge` if there is one."""
    found = client().page_of_grades(rubric, item_id=item_id, newest_first=True).data
    own = [grade for grade in found if content_hash in (None, grade.content_hash)]
    if own:
        show_detail(client().grade_detail(max(own, key=lambda grade: grade.judge == judge).id))
    else:
        st.caption("This item is no longer stored.")


def show_detail(detail: GradeDetail) -> None:
    content, opinions = st.columns(2, gap="medium")
    with content:
        show_item_or_absence(detail.item)
    with opinions:
        show_grade(detail.grade)
        if detail.reviews:
            show_reviews(detail.reviews)


def show_item_or_absence(item: ItemText | None) -> None:
    if item:
        show_item(item)
    else:
        st.caption("There is no text for this item: it was erased, or only its scores were imported.")


def show_grade(grade: Grade) -> None:
    verdict = verdict_of(grade)
    decided = f"Decided by {DECIDED_BY[grade.decided_by]}" if grade.decided_by else "No verdict"
    show_heading(decided, verdict, {"Passed": "good", "Failed": "bad"}.get(verdict, "quiet"))
    if grade.error:
        st.error(label(grade.error.message))
    if grade.status == "needs_review":
        doubts = (f"{name}: {doubt}" for name, each in grade.criteria.items() if (doubt := _doubt(each)))
        st.warning(label(f"A person is needed. {' '.join(doubts)}"))
    rows: list[list[Cell]] = [
        [(name, each.reason or _UNSCORED.get(each.unscored or "", "")), answer(each.score), _calibrated(each)]
        for name, each in grade.criteria.items()
    ]
    rows += [[(check.name, check.reason), "passed" if check.passed else "failed", ""] for check in grade.checks]
    if grade.calibration:
        show_table(["Criterion", "Judge", "Calibrated"], rows)
    else:
        show_table(["Criterion", "Judge"], [row[:2] for row in rows])
    judge = f"{grade.judge}, the embedded starter judge" if grade.judge.startswith("embedded/") else grade.judge
    producer = "" if grade.judge == "checks" else _PRODUCER[grade.cross_model]
    facts = f"Graded by {judge}, {when(grade.created_at)}, on version {grade.rubric_version}."
    show_text(f"{facts} Cost: {dollars(grade.cost_usd)}. {producer}", quiet=True)


def show_reviews(reviews: Sequence[Review]) -> None:
    rows: list[list[Cell]] = [
        [
            (each.reviewer, _origin(each)),
            (each.criterion, each.quoted_critique or ""),
            each.skipped.replace("_", " ") if each.skipped else answer(each.score),
        ]
        for each in reviews
    ]
    show_table(["Reviewer", "Criterion", "Answer"], rows)


def _doubt(given: CriterionGrade) -> str | None:
    if given.person is not None:
        return None
    if given.split:
        return "The panel of judges is split."
    if given.unsure:
        return "On answers like this one, the judge is not shown to match reviewers as often as the rubric demands."
    if given.calibrated and given.calibrated.defers_to == "person":
        return "The judge passes it, but reviewers have mostly failed outputs whatever the judge's score."
    return _UNSCORED[given.unscored] if given.unscored and given.unscored != "not_applicable" else None


def _calibrated(given: CriterionGrade) -> Cell:
    if not given.calibrated:
        return ""
    chance = given.calibrated.pass_probability
    odds = "" if chance is None else f"{format_number(chance, 'percent')} to pass"
    # The calibrated score of a yes or no is only that chance again.
    return ("" if isinstance(given.score, bool) else answer(given.calibrated.score)), odds


def _origin(review: Review) -> str:
    if review.by == "model":
        return "model-labelled"
    return "the last word" if review.settles else "" if review.blind else "not blind"
