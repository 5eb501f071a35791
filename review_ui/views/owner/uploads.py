"""Files in: outputs to grade, another judge's scores, or labels. Nothing is stored until the last button."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple, cast

import streamlit as st

from judge.core.cost import CostEstimate
from judge.core.document import ItemsRead
from judge.core.item import as_text
from judge.core.rubric import Rubric
from review_ui.session import client
from review_ui.views.owner.frame import acting, announce, show_starter_notice
from review_ui.views.owner.runs import show_runs
from review_ui.widgets.figures import answer, counted, dollars, show_figures, show_table
from review_ui.widgets.text import label, refusals_shown

_PREVIEWED = 3


class _File(NamedTuple):
    slot: str
    id: str
    name: str
    data: bytes
    columns: list[str]


def show(rubric: Rubric) -> None:
    outputs, scores, labels = st.tabs(["Outputs to grade", "Judge scores", "Labels"])
    with outputs:
        with st.container(), refusals_shown():
            _grade_outputs(rubric)
        show_runs(rubric)
    with scores, refusals_shown():
        _import_scores(rubric)
    with labels, refusals_shown():
        _import_labels(rubric)


def _grade_outputs(rubric: Rubric) -> None:
    show_starter_notice()
    about = (
        "A row for each output, with an `output` column and, if you have them, `id`, `input`, `context` and `model`."
    )
    if not (file := _ask_for_file("outputs", about)):
        return

    def read() -> tuple[ItemsRead, CostEstimate]:
        found = client().read_items(file.name, file.data, columns=file.columns)
        return found, client().estimate_run(rubric.name, found.items)

    found, cost = _read_once(rubric, file, read)
    rows = ([each.item_id or "", _start(each.input), _start(each.output)] for each in found.items[:_PREVIEWED])
    show_table(["Id", "Input", "Output"], rows)
    if found.ignored_columns:
        st.caption(label(f"Columns that are not used: {', '.join(found.ignored_columns)}"))
    unpriced = f"No price is known for {', '.join(cost.unpriced)}." if cost.unpriced else "Less if some are cached."
    figures = {"Outputs": f"{len(found.items):,}", "Judge calls": f"{cost.calls:,}"}
    show_figures({**figures, "Estimated cost": (dollars(cost.usd), unpriced)})
    cap = st.number_input("Pause after spending ($)", 0.01, value=None, placeholder="No limit", width=240)
    if st.button(f"Grade {counted(len(found.items), 'output')}", type="primary", disabled=not found.items):
        with acting("Sending…"):
            client().start_run(rubric.name, found.items, max_usd=cap)
            _done(file, "Grading has started. It goes on if you leave this page.")


def _import_scores(rubric: Rubric) -> None:
    about = "From a judge that ran elsewhere: an `id` column, and a column for each criterion. No model is called."
    judge = st.text_input("The judge's name", placeholder="Or a judge column in the file", width=320).strip() or None
    if not (file := _ask_for_file("scores", about)):
        return
    skip = st.checkbox("Pass over criteria that the rubric lacks", key="skip-scores")
    read = partial(client().read_scores, rubric.name, file.name, file.data, columns=file.columns)
    scores = _read_once(rubric, file, lambda: read(judge=judge, skip_other_criteria=skip), judge, skip)
    rows = ([each.item_id, each.judge, each.criterion, answer(each.score)] for each in scores[:_PREVIEWED])
    show_table(["Id", "Judge", "Criterion", "Score"], rows)
    if st.button(f"Import {counted(len(scores), 'score')}", type="primary", disabled=not scores):
        with acting("Importing…"):
            added = client().import_scores(rubric.name, scores)
            _done(file, f"Imported {counted(added.rows, 'score')} for {counted(added.items, 'output')}.")


def _import_labels(rubric: Rubric) -> None:
    about = (
        "For outputs that are already graded: an `id` column, and a column for each criterion. "
        "They can train a calibration, but count in no round. A round's own spreadsheet goes back under Rounds."
    )
    reviewer = st.text_input("Who gave them", placeholder="Or a reviewer column in the file", width=320).strip() or None
    if not (file := _ask_for_file("labels", about)):
        return
    skip = st.checkbox("Pass over criteria that the rubric lacks", key="skip-labels")
    by_model = st.checkbox("A model gave these labels, not a person")
    read = partial(client().read_reviews, rubric.name, file.name, file.data, columns=file.columns)
    reviews = _read_once(rubric, file, lambda: read(reviewer=reviewer, skip_other_criteria=skip), reviewer, skip)
    rows = ([each.item_id, each.reviewer or "", each.criterion, answer(each.score)] for each in reviews[:_PREVIEWED])
    show_table(["Id", "Reviewer", "Criterion", "Score"], rows)
    if st.button(f"Import {counted(len(reviews), 'label')}", type="primary", disabled=not reviews):
        with acting("Importing…"):
            marked = [each.model_copy(update={"by": "model"}) for each in reviews] if by_model else reviews
            added = client().add_reviews(rubric.name, marked)
            _done(file, f"Imported {counted(added.rows, 'label')} for {counted(added.items, 'output')}.")


def _ask_for_file(slot: str, about: str) -> _File | None:
    st.caption(about)
    # A new key is the only way to empty an uploader.
    key = f"{slot}-{st.session_state.get(f'{slot}_sent', 0)}"
    if not (file := st.file_uploader("A CSV, xlsx, JSON or JSON Lines file", key=key)):
        st.session_state.pop(f"{slot}_read", None)
        return None
    with st.expander("My columns have other names"):
        written = st.text_area("One FIELD=COLUMN on each line", placeholder="output=Bot reply", key=f"columns-{key}")
    return _File(
        slot, file.file_id, file.name, file.getvalue(), [line for line in written.splitlines() if line.strip()]
    )


def _read_once[T](rubric: Rubric, file: _File, read: Callable[[], T], *choices: object) -> T:
    of, slot = (rubric.version, file.id, file.columns, choices), f"{file.slot}_read"
    if st.session_state.get(slot, [None])[0] != of:
        with st.spinner("Reading the file…"):
            st.session_state[slot] = of, read()
    return cast(T, st.session_state[slot][1])


def _done(file: _File, message: str) -> None:
    st.session_state[f"{file.slot}_sent"] = st.session_state.get(f"{file.slot}_sent", 0) + 1
    announce(message)


def _start(content: object) -> str:
    text = as_text(content)
    return f"{text[:120]}…" if len(text) > 120 else text
