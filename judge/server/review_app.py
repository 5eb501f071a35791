"""The Streamlit app, with its unsafe defaults changed."""

from importlib.resources import files

import streamlit
from streamlit import config

_OPTIONS: dict[str, object] = {
    "browser.gatherUsageStats": False,
    # A table's own CSV would let users' text run as a formula. The API's exports guard against that.
    "client.disableDataExport": True,
    "client.showErrorDetails": "none",
    "client.toolbarMode": "minimal",
    "server.fileWatcherType": "none",
    "server.headless": True,
    "runner.magicEnabled": False,
    # A full collection after every run would stall the API, which shares this process.
    "runner.postScriptGC": False,
}
_THEME: dict[str, object] = {
    "theme.base": "light",
    "theme.primaryColor": "#1f5fa8",
    "theme.textColor": "#1c2430",
    "theme.backgroundColor": "#ffffff",
    "theme.secondaryBackgroundColor": "#f4f6f9",
    "theme.borderColor": "#dfe3e9",
    "theme.headingFontSizes": ["1.9rem", "1.45rem", "1.15rem", "1rem", "1rem", "0.9rem"],
    "theme.headingFontWeights": [600] * 6,
}


def create_review_app(api_url: str) -> streamlit.App:
    config.get_config_options(force_reparse=True, options_from_flags=_OPTIONS | _THEME)
    return streamlit.App(str(files("review_ui") / "app.py"), secrets={"api": {"url": api_url}})
