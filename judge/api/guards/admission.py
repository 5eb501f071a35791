"""Who may ask, and how often. Decided from the headers, before any of the body is read."""

import base64
import time

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from judge.api.errors import refusal_response
from judge.core.errors import RateLimited, Refusal, Unavailable
from judge.service.access import authenticate
from judge.service.workspace import Workspace

PUBLIC = ("/v1/health", "/v1/openapi.json", "/v1/docs")
"""These, and what lies below them, can be read without a key."""
_BELOW_PUBLIC = tuple(f"{path}/" for path in PUBLIC)


class Admission:
    """Leaves the caller's key in `scope["key"]`. Each route then asks for a role."""

    def __init__(self, app: ASGIApp, workspace: Workspace) -> None:
        self._app, self._workspace = app, workspace
        self._allowances: dict[str, tuple[float, float]] = {}
        self._in_flight = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or _is_public(scope):
            return await self._app(scope, receive, send)
        try:
            scope["key"] = await authenticate(self._workspace, presented_secret(Headers(scope=scope)))
            self._spend_allowance(scope["key"].id)
            if self._in_flight >= self._workspace.settings.max_requests_in_flight:
                raise Unavailable("The server is busy. Try again shortly, or grade in a run.", code="overloaded")
        except Refusal as refusal:
            return await refusal_response(refusal)(scope, receive, send)
        self._in_flight += 1
        try:
            await self._app(scope, receive, send)
        finally:
            self._in_flight -= 1

    def _spend_allowance(self, key_id: str) -> None:
        """A token bucket that holds one second's worth."""
        rate, moment = self._workspace.settings.max_requests_per_second, time.monotonic()
        left, then = self._allowances.get(key_id, (rate, moment))
        left = min(rate, left + (moment - then) * rate)
        if left < 1:
            raise RateLimited(f"A key may make {rate:,} requests a second. Slow down, or grade in a run.")
        self._allowances[key_id] = left - 1, moment


def presented_secret(headers: Headers) -> str | None:
    """A bearer token or, from tools that can only put a key in a URL, a Basic password."""
    scheme, _, credentials = headers.get("authorization", "").partition(" ")
    if scheme.lower() == "basic":
        try:
            return base64.b64decode(credentials).decode().partition(":")[2]
        except ValueError:
            return None
    return credentials.strip() if scheme.lower() == "bearer" else None


def _is_public(scope: Scope) -> bool:
    return scope["method"] in ("GET", "HEAD") and f"{scope['path']}/".startswith(_BELOW_PUBLIC)
