"""The client that commands and integrations use: the server at JUDGE_URL or, without one, this process."""

import os

from judge.client import AsyncClient, Client


def connect() -> Client:
    if os.environ.get("JUDGE_URL"):
        return Client()
    from judge import local

    return local.Client()


def connect_async() -> AsyncClient:
    if os.environ.get("JUDGE_URL"):
        return AsyncClient()
    from judge import local

    return local.AsyncClient()
