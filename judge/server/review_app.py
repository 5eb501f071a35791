"""The Streamlit app, with its unsafe defaults changed."""

from importlib.resources import files

import streamlit
from streamlit import config

_OPTIONS = {
    "browser.gatherUsageStats": False,
    "client.showErrorDetails": "none",
    "client.toolbarMode": "minimal",
    "server.fileWatcherType": "none",
    "server.headless": True,
}


def create_review_app(api_url: str) -> streamlit.App:
    config.get_config_options(force_reparse=True, options_from_flags=_OPTIONS)
    return streamlit.App(str(files("review_ui") / "app.py"), secrets={"api": {"url": api_url}})
