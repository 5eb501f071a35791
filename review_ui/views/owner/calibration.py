"""Agreement with reviewers before and after calibration, and every fit so far."""

import streamlit as st

from judge.core.calibration import Calibration
from judge.core.glossary import GLOSSARY, term_for
from judge.core.report import CriterionReport
from judge.core.rubric import Rubric
from review_ui.session import client
from review_ui.views.owner.frame import acting, announce, empty_state, report_of
from review_ui.views.owner.overview import TONES, show_model_labelled
from review_ui.widgets.figures import Cell, counted, figure, show_heading, show_table, show_trend, when
from review_ui.widgets.text import show_text

_FIGURES = ("kappa", "exact", "spearman", "bias", "true_negative_rate", "true_positive_rate")
_FITS_SHOWN = 20


def show(rubric: Rubric) -> None:
    st.caption(
        "A calibration turns the judge's scores into what your reviewers would probably say. "
        "It is used only if it does better on reviews that it has not seen."
    )
    report = report_of(rubric)
    if not any(each.labels.reviews for each in report.criteria.values()):
        empty_state(
            "There are no reviews to compare the judge with. Review a round, or import labels.", "rounds", "Rounds"
        )
        return
    show_model_labelled(report)
    with st.container(horizontal=True, vertical_alignment="center"):
        fitted = report.calibration
        state = f"In use: the fit of {when(fitted.created_at)}." if fitted else "No calibration is in use."
        st.text(state, width="stretch")
        wanted = st.button("Fit a calibration", type="primary")
    if wanted:
        with acting("Fitting…"):
            fit = client().calibrate(rubric.name)
            announce(f"The new fit is {'now' if fit.active else 'not'} in use. {fit.reason}")
    agreement, history = st.tabs(["Agreement", "History"])
    with agreement:
        name = st.selectbox("Criterion", list(report.criteria), width=320)
        _show_agreement(name, report.criteria[name])
        show_text(f"{report.basis} {GLOSSARY['interval'].explanation}", quiet=True)
    with history:
        fits = client().calibrations(rubric.name)
        if not fits:
            empty_state("Nothing has been fitted yet. Press **Fit a calibration**.")
        for at, fit in enumerate(fits):
            if at < _FITS_SHOWN or fit.active:
                _show_fit(rubric, fit)


def _show_agreement(name: str, criterion: CriterionReport) -> None:
    show_heading(name, criterion.verdict.title, TONES[criterion.verdict.trust])
    show_text(f"{criterion.verdict.summary} {criterion.verdict.action}")
    sides: dict[str, object] = {"The judge alone": criterion.agreement}
    if criterion.calibrated_agreement:
        sides["Calibrated, on unseen reviews"] = criterion.calibrated_agreement
    if criterion.reviewers.shared_items:
        sides[GLOSSARY["ceiling"].title] = criterion.reviewers
    rows: list[list[Cell]] = []
    for statistic in _FIGURES:
        if statistic == "kappa" or getattr(criterion.agreement, statistic).value is not None:
            term = term_for(statistic, criterion.kind)
            cells = (figure(getattr(side, statistic, None), term.style) for side in sides.values())
            rows.append([(term.title, term.explanation), *cells])
    labels = criterion.labels
    show_table([f"From {counted(labels.reviews, 'review')} of {counted(labels.items, 'output')}", *sides], rows)
    if history := [each for each in criterion.history if each.kappa.value is not None]:
        show_heading("Kappa, round by round")
        series = {"The judge with reviewers": [each.kappa for each in history]}
        series[GLOSSARY["ceiling"].title] = [each.ceiling for each in history]
        lowest = min(0, *(each.value or 0 for own in series.values() for each in own))
        show_trend([each.name for each in history], series, "number", (lowest, 1))
    if criterion.notes:
        show_text("\n".join(criterion.notes), quiet=True)


def _show_fit(rubric: Rubric, fit: Calibration) -> None:
    current = fit.rubric_version == rubric.version
    state = "Earlier rubric version" if not current else "In use" if fit.active else "" if fit.better else "No better"
    with st.container(border=True):
        show_heading(when(fit.created_at), state, "good" if state == "In use" else "quiet")
        show_text(f"{fit.reason}\nFor {fit.judge}, on version {fit.rubric_version}.", quiet=True)
        if (
            current
            and fit.better
            and st.button("Withdraw" if fit.active else "Use this one", key=f"{fit.id}-{fit.active}")
        ):
            with acting():
                client().set_calibration_active(rubric.name, fit.id, not fit.active)
                announce("The judge's own scores decide again." if fit.active else "That calibration is in use again.")
