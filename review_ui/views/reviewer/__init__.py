"""The reviewer's pages. Owners have them too."""

import streamlit as st
from streamlit.navigation.page import StreamlitPage


def pages() -> list[StreamlitPage]:
    return [st.Page(lambda: None, title="Review", url_path="review")]
