"""Limits on what the pages take in. Streamlit holds uploads in memory, and by itself takes them from anyone."""

from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Receive, Scope, Send

from judge.api.errors import refusal_response
from judge.core.errors import Refusal
from judge.core.key import COOKIE
from judge.core.limits import MAX_BODY, MB
from judge.service.access import authenticate
from judge.service.workspace import Workspace


class Uploads:
    def __init__(self, app: ASGIApp, workspace: Workspace) -> None:
        self._workspace = workspace
        self._taking_a_file = RequestBodyLimitMiddleware(app, MAX_BODY)
        self._taking_little = RequestBodyLimitMiddleware(app, MB)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or not scope["path"].startswith("/_stcore/upload_file/"):
            return await self._taking_little(scope, receive, send)
        try:
            await authenticate(self._workspace, HTTPConnection(scope).cookies.get(COOKIE))
        except Refusal as refusal:
            return await refusal_response(refusal)(scope, receive, send)
        return await self._taking_a_file(scope, receive, send)
