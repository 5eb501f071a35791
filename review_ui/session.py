"""Who is visiting. Every call goes to the API with the visitor's own key, so a revoked key stops at once."""

import httpx
import streamlit as st

from judge.client import Client
from judge.core.errors import Unauthorized
from judge.core.key import COOKIE, Key


def client() -> Client:
    secret = st.context.cookies.get(COOKIE, "")
    # Given no key, a client would fall back on this server's own JUDGE_API_KEY.
    if not (secret and secret.isascii() and secret.isprintable()):
        raise Unauthorized("This browser is not signed in.", code="signed_out")
    return _client(st.secrets["api"]["url"], secret)


def identify() -> Key:
    """Ask the server whose key this is. Done once, as each run of the app begins."""
    key = st.session_state["visitor"] = client().me()
    return key


def me() -> Key:
    key: Key = st.session_state["visitor"]
    return key


@st.cache_resource(scope="session", show_spinner=False)
def _client(url: str, secret: str) -> Client:
    return Client(url, secret, transport=_connections())


@st.cache_resource(show_spinner=False)
def _connections() -> httpx.AsyncHTTPTransport:
    """Shared, and never closed: a tab can close while its last answer is still on its way to the API."""
    return httpx.AsyncHTTPTransport()
