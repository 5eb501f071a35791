"""What every owner's page shares: the chosen rubric, links, kept results, and actions."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import cast

import streamlit as st

from judge.core.job import Job
from judge.core.report import Report
from judge.core.rubric import Rubric
from judge.core.run import Run
from review_ui.session import client
from review_ui.widgets.text import label, refusals_shown

_KEPT_SECONDS = 60
_MOST_KEPT = 8


def choose_rubric() -> Rubric | None:
    """None where there is none yet."""
    known = {each.name: each.rubric for each in client().rubrics()}
    if not known:
        return None
    if created := st.session_state.pop("created_rubric", None):
        st.session_state["rubric"] = created
    name = st.selectbox(
        "Which rubric",
        list(known),
        key="rubric",
        bind="query-params",
        persist_state="session",
        label_visibility="collapsed",
        icon=":material/edit_note:",
        width=260,
    )
    return known[name]


def link(url_path: str, text: str) -> None:
    st.page_link(st.session_state["pages"][url_path], label=text, icon=":material/arrow_forward:")


def empty_state(message: str, url_path: str | None = None, link_text: str = "") -> None:
    with st.container(border=True):
        st.markdown(message)
        if url_path:
            link(url_path, link_text)


def kept[T](rubric: Rubric, what: object, fetch: Callable[[], T]) -> T:
    """A slow answer, kept for this visitor alone until the evidence changes, they act, or a minute passes."""
    store = st.session_state.setdefault("owner_kept", {})
    key = (rubric.name, client().report_stamp(rubric.name), what)
    if key not in store or time.monotonic() - store[key][0] > _KEPT_SECONDS:
        with st.spinner("Working out the figures…"):
            answer = fetch()
        if len(store) >= _MOST_KEPT:
            del store[next(iter(store))]
        store[key] = time.monotonic(), answer
    return cast(T, store[key][1])


def forget() -> None:
    st.session_state.pop("owner_kept", None)


def report_of(rubric: Rubric) -> Report:
    return kept(rubric, "report", lambda: client().report(rubric.name))


@contextmanager
def acting(busy: str = "Saving…") -> Iterator[None]:
    """Change something, then draw the page afresh. A refusal is shown in place, and nothing typed is lost."""
    with refusals_shown():
        with st.spinner(busy):
            yield
        forget()
        st.rerun()


def follow[Work: (Run, Job)](fetch: Callable[[], list[Work]], show: Callable[[Work], None]) -> None:
    """Shows runs or jobs, and polls while one is running. When one stops, the whole page is drawn afresh."""
    running = {each.id for each in fetch() if each.status == "running"}

    @st.fragment(run_every=1 if running else None)
    def show_all() -> None:
        with refusals_shown():
            latest = fetch()
            if any(each.id in running and each.status != "running" for each in latest):
                forget()
                st.rerun()
            for each in latest:
                show(each)

    show_all()


def announce(message: str) -> None:
    """Shown at the top of the page once it has been drawn afresh."""
    st.session_state["owner_news"] = message


def show_news() -> None:
    # The container is always there, so that what follows keeps its place and its open tab.
    with st.container():
        if message := st.session_state.pop("owner_news", None):
            st.info(label(message), icon=":material/check:")


def show_starter_notice() -> None:
    if notice := client().judges().notice:
        st.warning(label(notice), icon=":material/info:")
