"""The client's interface with no server: requests go straight to the API, in this process."""

import secrets
from typing import Any

import httpx
from pydantic import SecretStr

import judge.client
from judge.api.app import create_api
from judge.service.workspace import Workspace
from judge.settings import load_settings


class _InProcess(httpx.ASGITransport):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(create_api(workspace))
        self._workspace = workspace

    async def aclose(self) -> None:
        await self._workspace.aclose()


def _connection(settings: dict[str, Any]) -> dict[str, Any]:
    # Whoever can open the database is its owner. This key exists only in memory.
    key = secrets.token_urlsafe()
    workspace = Workspace(load_settings(**settings | {"admin_key": SecretStr(key)}))
    return {"url": "http://localhost", "key": key, "transport": _InProcess(workspace)}


class Client(judge.client.Client):
    """Keyword arguments override the settings: `Client(home="data", models=["openai/gpt-4o-mini"])`."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**_connection(settings))


class AsyncClient(judge.client.AsyncClient):
    """Keyword arguments override the settings."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**_connection(settings))
