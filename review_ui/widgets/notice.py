"""A page that has one thing to say."""

import streamlit as st

from review_ui.widgets.text import escape, paragraph


def show_notice(title: str, message: str) -> None:
    st.html(f'<div class="cj-notice"><h2>{escape(title)}</h2>{paragraph(message)}</div>')
