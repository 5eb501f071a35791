"""The review app's entry point."""

import streamlit as st

from judge.client import Client
from judge.core.key import COOKIE

st.text(Client(st.secrets["api"]["url"], st.context.cookies.get(COOKIE)).me().name)
