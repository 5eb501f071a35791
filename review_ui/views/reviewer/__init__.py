"""The reviewer's pages. Owners have them too."""

import streamlit as st

from review_ui.views.reviewer import queue, rounds


def pages() -> list[st.Page]:
    return [
        st.Page(rounds.show, title="Review", url_path="review", icon=":material/rate_review:"),
        st.Page(queue.show, title="Queue", url_path="queue", icon=":material/inbox:"),
    ]
