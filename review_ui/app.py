"""The review app's entry point: finds out who is visiting, and offers the pages of their role."""

from pathlib import Path

import streamlit as st

from judge.core.errors import Unauthorized
from review_ui import session
from review_ui.views import reviewer
from review_ui.widgets.notice import show_notice
from review_ui.widgets.text import refusals_shown
lazy from review_ui.views import owner


def show_pages() -> None:
    role = session.identify().role
    if role == "owner":
        own, reviewing = owner.pages(), reviewer.pages()
        # Until the navigation has made the first page the default, each knows its own path.
        st.session_state["pages"] = {page.url_path: page for page in own + reviewing}
        st.navigation({"": own, "Your reviews": reviewing}, expanded=True).run()
    elif role == "reviewer":
        st.navigation(reviewer.pages(), position="top").run()
    else:
        show_notice("This key is for programs", "To review, ask the owner of this site for a reviewer's link.")


# Without an icon of our own, the browser would ask Google for the current page's.
st.set_page_config(
    page_title="Calibrated Judge",
    page_icon=Path(__file__).with_name("icon.svg"),
    layout="wide",
    initial_sidebar_state=220,
)
st.html(Path(__file__).with_name("style.css"))
try:
    with refusals_shown():
        show_pages()
except Unauthorized as refusal:
    st.navigation([st.Page(lambda: None, title="Signed out")], position="hidden")
    if refusal.problem.code == "signed_out":
        show_notice(
            "Open your link to sign in", "It is in your invitation. If you run this site, judge serve prints one."
        )
    else:
        show_notice("Your link no longer works", "Your answers are saved. Ask whoever invited you for a new link.")
