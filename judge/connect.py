"""The client that commands and integrations use: the server at JUDGE_URL or, without one, this process."""

import os

from judge.client import AsyncClient, Client
lazy from judge import local


def connect() -> Client:
    if os.environ.get("JUDGE_URL"):
        return Client()
    return local.Client()


def connect_async() -> AsyncClient:
    if os.environ.get("JUDGE_URL"):
        return AsyncClient()
    return local.AsyncClient()
