"""Showing users' text as text. Streamlit reads most strings as Markdown, where an image is fetched with no click."""

import html
import re
import string
from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from judge.core.errors import Refusal, Unauthorized

_PUNCTUATION = re.compile(f"[{re.escape(string.punctuation)}]")
# Links, icons, emoji and arrows are found after escapes are resolved, so an invisible joiner must break them up.
_FOUND_LATE = re.compile(r"(:(?=[^\s\d])|:(?=\w+:)|@|www|(?<!\S)[-<>~](?=[->=]))", re.IGNORECASE)


def label(text: object) -> str:
    """For wherever Streamlit reads Markdown: labels, titles, alerts, captions, toasts and help. Gives one line."""
    line = _FOUND_LATE.sub("\\1\N{WORD JOINER}", " ".join(str(text).split()))
    return _PUNCTUATION.sub(r"\\\g<0>", line)


def escape(text: object) -> str:
    """For `st.html`, which would otherwise also strip the indentation of lines."""
    return html.escape(str(text)).replace("\n", "&#10;")


def paragraph(text: object, style: str = "") -> str:
    """HTML that keeps line breaks, and in which each line runs in its own direction."""
    return f'<div class="cj-text {style}" dir="auto">{escape(text)}</div>'


def show_text(text: object, *, quiet: bool = False) -> None:
    """A reason, a critique or any other prose."""
    st.html(paragraph(text, "cj-quiet" if quiet else ""))


@contextmanager
def refusals_shown() -> Iterator[None]:
    """A refusal ends the block with its message, and the page goes on. A lost key is left to end the whole page."""
    try:
        yield
    except Unauthorized:
        raise
    except Refusal as refusal:
        st.error(label(refusal))
