"""Raw requests to the API in this process, for tests of what the typed client would never send."""

from contextlib import asynccontextmanager

import httpx

from judge.api.app import create_api
from judge.service.workspace import Workspace
from judge.settings import load_settings
from tests.support.server import ADMIN_KEY
from tests.support.workspace import RUBRIC


def bearer(secret):
    return {"Authorization": f"Bearer {secret}"}


@asynccontextmanager
async def raw_api(**settings):
    """An owner's httpx client, with RUBRIC stored. Each stands for one process on the configured database."""
    workspace = Workspace(load_settings(admin_key=ADMIN_KEY, **settings))
    api = create_api(workspace)
    headers = bearer(ADMIN_KEY) | {"Content-Type": "application/json"}
    async with httpx.AsyncClient(
        transport=httpx.ASGITransport(api), base_url="http://localhost", headers=headers
    ) as http:
        http.api, http.workspace = api, workspace
        (await http.put("/v1/rubrics/replies", content=RUBRIC.model_dump_json())).raise_for_status()
        try:
            yield http
        finally:
            await workspace.aclose()


async def new_key(http, role):
    return (await http.post("/v1/keys", json={"name": role, "role": role})).json()
