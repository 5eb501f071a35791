"""Can the judge be trusted, how good are the outputs, and what should be done next?"""

from collections.abc import Iterator
from itertools import islice

import streamlit as st

from judge.core.glossary import GLOSSARY, Term, term_for
from judge.core.report import CriterionReport, Report
from judge.core.rubric import Rubric
from review_ui.session import client
from review_ui.views.owner.frame import kept, link, report_of, show_starter_notice
from review_ui.widgets.figures import Cell, counted, figure, show_figures, show_heading, show_trend
from review_ui.widgets.text import label, show_text

TONES = {"trust": "good", "trust_after_calibration": "fair", "do_not_trust": "bad", "too_few_reviews": "quiet"}
_ROUNDS_DRAWN = 26


def show(rubric: Rubric) -> None:
    report = report_of(rubric)
    totals = report.totals
    facts = [f"Judged by {report.judge}" if report.judge else "No judge scores yet"]
    facts += [f"{counted(totals.grades, 'grade')}, {totals.errors:,} not scored", counted(len(report.rounds), "round")]
    show_text(" · ".join(facts), quiet=True)
    if not report.judge or "embedded/" in report.judge:
        show_starter_notice()
    show_model_labelled(report)
    if report.drift and report.drift.alarm:
        st.warning(label(report.drift.summary))
    with st.container(border=True, gap="xsmall"):
        show_heading("What to do next")
        for advice, url_path, link_text in islice(_next_steps(rubric, report), 3):
            with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
                st.text(advice, width="stretch")
                link(url_path, link_text)
    if not totals.grades:
        return
    named = list(report.criteria.items())
    for first in range(0, len(named), 2):
        for column, (name, criterion) in zip(st.columns(min(2, len(named))), named[first : first + 2], strict=False):
            with column, st.container(border=True, height="stretch"):
                _show_criterion(name, criterion)
    terms = (f"**{term.title}.** {term.explanation}" for term in _explained(report))
    charts = "Corrected figures rest on the reviews, not on trust in the judge. Charts show them round by round."
    st.caption(f"{charts} {label(report.basis)} {' '.join(terms)}")


def show_model_labelled(report: Report) -> None:
    labels = [criterion.labels for criterion in report.criteria.values()]
    if by_model := sum(each.model_labelled for each in labels):
        total = sum(each.reviews for each in labels)
        st.info(f"{by_model:,} of the {total:,} labels are model-labelled: a model gave them, not a person.")


def _explained(report: Report) -> list[Term]:
    main = {term_for(_main_figure(each), each.kind) for each in report.criteria.values() if each.kind != "category"}
    return [*sorted(main), GLOSSARY["kappa"], GLOSSARY["interval"]]


def _main_figure(criterion: CriterionReport) -> str:
    return "mean" if criterion.pass_rate.value is None and criterion.judge_pass_rate.value is None else "pass_rate"


def _show_criterion(name: str, criterion: CriterionReport) -> None:
    verdict = criterion.verdict
    show_heading(name, verdict.title, TONES[verdict.trust])
    show_text(f"{verdict.summary} {verdict.action}", quiet=True)
    main = _main_figure(criterion)
    term = term_for(main, criterion.kind)
    figures: dict[str, Cell] = {}
    if criterion.kind == "category":
        commonest = sorted(criterion.shares.items(), key=lambda share: -(share[1].value or 0))[:2]
        figures |= {f"Share of {category}": figure(share, "percent") for category, share in commonest}
    else:
        figures[f"{term.title}, corrected"] = figure(getattr(criterion, main), term.style)
        figures["By the judge alone"] = figure(getattr(criterion, f"judge_{main}"), term.style)
    figures["Agreement (kappa)"] = figure(criterion.agreement.kappa)
    # The verdict has already said why a figure is unknown.
    show_figures({title: "–" if cell[0] == "unknown" else cell for title, cell in figures.items()})
    if (estimate := getattr(criterion, main)).value is not None and estimate.reason:
        show_text(estimate.reason, quiet=True)
    history = criterion.history[-_ROUNDS_DRAWN:]
    on_scale = main == "mean" and criterion.kind == "ordinal"
    axis = (float(criterion.levels[0]), float(criterion.levels[-1])) if on_scale else (0, 1)
    series = {term.title: [getattr(each, main) for each in history]}
    show_trend([each.name for each in history], series, term.style, axis)


def _next_steps(rubric: Rubric, report: Report) -> Iterator[tuple[str, str, str]]:
    """Most pressing first: the advice, and the page on which to follow it."""
    criteria = report.criteria
    if not report.totals.grades:
        if report.population:
            yield "This version of the rubric has no grades. Grade the reviewed outputs again.", "rubric", "Rubric"
        yield "Upload outputs to grade, or import scores that you already have.", "add-data", "Add data"
        yield "Or let your program send them, with a key of its own.", "people", "Make a key"
        return
    if not criteria:
        yield "This rubric has only checks, so there is no judge to review.", "grades", "See the grades"
        return
    if report.stale_grades:
        yield "The judge has changed, so these verdicts may no longer hold. Grade again.", "rubric", "Rubric"
    if any(each.labels.unconfirmed for each in criteria.values()):
        yield "A question was reworded. Say whether its earlier reviews still apply.", "rubric", "Rubric"
    trials = kept(rubric, "trials", lambda: client().trials(rubric.name))
    if any(each.status == "recommended" and each.active_version == rubric.version for each in trials):
        yield "A version on trial has proved better than the active one.", "improve", "See the evidence"
    if not any(key.role == "reviewer" and not key.revoked_at for key in client().list_keys()):
        yield "Invite the experts whose standard the judge should meet.", "people", "Invite a reviewer"
    still_open = {each.id for each in client().rounds(rubric.name) if not each.closed_at}
    if latest := next((each for each in reversed(report.rounds) if each.id in still_open), None):
        progress = f"Round {latest.name} has {latest.reviewed} of {latest.drawn} outputs reviewed."
        if latest.reviewed < latest.drawn:
            yield progress, "review", "Review"
        else:
            yield f"{progress} Close it.", "rounds", "Rounds"
    else:
        yield "No round is open. Draw a sample of new outputs for your reviewers.", "rounds", "Open a round"
    verdicts = [each.verdict.trust for each in criteria.values()]
    if not report.calibration and set(verdicts) & {"trust_after_calibration", "do_not_trust"}:
        yield "The judge's scores differ from your reviewers'. A calibration may help.", "calibration", "Calibrate"
    if flagged := sorted({audit.title.lower() for audit in report.audits if audit.flagged}):
        yield f"The judge is swayed by what should not matter: {', '.join(flagged)}.", "improve", "See the audits"
    if distrusted := verdicts.count("do_not_trust"):
        advice = f"The judge cannot be trusted on {distrusted} of {len(verdicts)} criteria."
        yield f"{advice} Try better guidance or another model.", "improve", "Improve the judge"
