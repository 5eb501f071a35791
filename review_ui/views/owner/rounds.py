"""Opening a round, following it, sending it out as a spreadsheet, and closing it."""

from functools import partial

import streamlit as st

from judge.core.errors import Conflict
from judge.core.reviewing import RoundProgress
from judge.core.round import Round
from judge.core.rubric import Rubric
from review_ui.session import client
from review_ui.views.owner.frame import acting, announce, empty_state, link
from review_ui.widgets.figures import Cell, counted, show_figures, show_heading, show_table, when
from review_ui.widgets.text import label, show_text


def show(rubric: Rubric) -> None:
    st.caption(
        "A round is a random sample of new outputs, which reviewers score without seeing the judge's answer. "
        "One opens by itself each week, and closes with a recalibration."
    )
    open_last = sorted(client().rounds(rubric.name), key=lambda each: not each.closed_at)
    rounds = {each.id: each for each in reversed(open_last)}
    with st.expander("Open a round now", expanded=all(each.closed_at for each in rounds.values())):
        _offer_round(rubric, rounds)
    if not rounds:
        empty_state("There is no round yet. Grade some outputs, then open one above.", "add-data", "Add data")
        return
    chosen = st.selectbox("Round", list(rounds), format_func=lambda round_id: rounds[round_id].name, width=320)
    with st.container(border=True):
        _show_round(rubric, rounds[chosen])
    with st.container(border=True):
        _show_spreadsheet(rubric, rounds[chosen])


def _offer_round(rubric: Rubric, known: dict[str, Round]) -> None:
    with st.form("round", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input("Name", placeholder="This week").strip()
        size = st.number_input("Outputs to review", 1, 5000, 50, step=10)
        wanted = st.form_submit_button("Open the round", type="primary")
    if wanted:
        with acting("Drawing…"):
            drawn = client().open_round(rubric.name, name=name or None, size=size)
            if drawn.id in known:
                raise Conflict(f"There is already a round named {drawn.name}. Give the new one another name.")
            announce(f"Round {drawn.name} is open: {len(drawn.items):,} of {counted(drawn.population, 'output')}.")


def _show_round(rubric: Rubric, round_: Round) -> None:
    progress = client().round_progress(rubric.name, round_.id)
    show_heading(round_.name, *(("Closed", "quiet") if round_.closed_at else ("Open", "fair")))
    show_text(f"Drawn from {counted(round_.population, 'output')}, {when(round_.opened_at)}.", quiet=True)
    st.progress(progress.reviewed / progress.items)
    figures: dict[str, Cell] = {
        "Reviewed": f"{progress.reviewed:,} of {progress.items:,}",
        "Reviewed twice": (f"{progress.reviewed_twice:,}", f"reviewers differ on {progress.conflicts:,}"),
    }
    if progress.seconds_per_item is not None:
        left = "" if round_.closed_at or not progress.minutes_left else f"about {progress.minutes_left:.0f} min to go"
        figures["Time spent"] = f"{progress.minutes_spent:.0f} min", left
    show_figures(figures)
    for warning in _obstacles(progress):
        st.warning(label(warning))
    if progress.reviewers:
        rows = (
            [
                each.name,
                f"{each.answered:,}",
                f"{each.skipped:,}",
                f"{each.seconds_per_item:.0f}" if each.seconds_per_item else "–",
            ]
            for each in progress.reviewers
        )
        show_table(["Reviewer", "Answered", "Skipped", "Seconds for each"], rows)
    with st.container(horizontal=True, vertical_alignment="center"):
        if not round_.closed_at:
            _offer_closing(rubric, round_, progress)
            link("people", "Invite a reviewer")
        if progress.conflicts:
            link("disagreements", "Settle conflicts")


def _obstacles(progress: RoundProgress) -> list[str]:
    found = [
        f"{name}: the rubric was called unclear {counted(times, 'time')}."
        for name, times in progress.unclear.items()
        if times
    ]
    if progress.without_text:
        found.append(f"{counted(progress.without_text, 'output')} cannot be shown: the text was erased or never given.")
    if progress.unrouted:
        found.append(f"No reviewer's tags and languages fit {counted(progress.unrouted, 'waiting output')}.")
    return found


def _offer_closing(rubric: Rubric, round_: Round, progress: RoundProgress) -> None:
    with st.popover("Close the round", key=f"ask-{round_.id}"):
        st.caption(f"{progress.items - progress.reviewed:,} are not reviewed. Later answers will not count in it.")
        if st.button("Close and recalibrate", type="primary", key=f"close-{round_.id}"):
            with acting("Closing…"):
                client().close_round(rubric.name, round_.id)
                try:
                    outcome = client().calibrate(rubric.name).reason
                except Conflict as refusal:  # The round has closed all the same.
                    outcome = str(refusal)
                announce(f"Round {round_.name} is closed. {outcome}")


def _show_spreadsheet(rubric: Rubric, round_: Round) -> None:
    show_heading("Review in a spreadsheet")
    out, back = st.columns(2, gap="medium")
    with out:
        st.caption(
            "For a reviewer who prefers Excel. It holds the outputs and questions, and none of the judge's answers."
        )
        write = partial(client().round_sheet, rubric.name, round_.id)
        name = f"{rubric.name}-{round_.opened_at:%Y-%m-%d}.xlsx"
        st.download_button("Download the blind spreadsheet", write, name, on_click="ignore", icon=":material/download:")
    with back, st.form("sheet", border=False):
        file = st.file_uploader("A filled spreadsheet", "xlsx")
        reviewer = st.text_input("Who filled it in", placeholder="The name written in the sheet").strip() or None
        if st.form_submit_button("Take in the answers") and file:
            with acting("Reading…"):
                got = client().return_sheet(rubric.name, file.getvalue(), file_name=file.name, reviewer=reviewer)
                late = f" {got.left_out:,} do not count in it: it had closed, or the judge's answers had been shown."
                taken = f"Took in {counted(got.rows, 'new answer')} from {got.reviewer} for round {got.round_name}."
                announce(taken + late * bool(got.left_out))
