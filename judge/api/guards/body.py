"""Reads a request's body within the limits, and bounds the memory that all bodies take together."""

import asyncio
from contextlib import ExitStack

from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from judge.api.errors import refusal_response
from judge.api.guards.shape import count_values, is_plainly_small
from judge.core.errors import BadInput, Refusal, TooLarge, Unavailable
from judge.core.limits import MAX_BODY, MAX_GRADE_BODY, MAX_VALUES, MB

ROOM = MAX_BODY + 50 * MB
_ALWAYS_FITS = 64_000
_BYTES_PER_VALUE = MAX_BODY // MAX_VALUES
_SILENT_SECONDS = 60


class BodyLimits:
    """Leaves the body in `scope["body"]`, and hands it on to the route."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._taken = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["method"] in ("GET", "HEAD"):
            return await self._app(scope, receive, send)
        headers = Headers(scope=scope)
        grades_one_item = scope["path"] == "/v1/grade" or scope["path"].startswith("/v1/promptfoo/")
        limit = MAX_GRADE_BODY if grades_one_item else MAX_BODY
        with ExitStack() as held:
            try:
                _check_size(int(headers.get("content-length", 0)), limit)
                body = scope["body"] = await self._read(receive, limit, held)
                if "json" in headers.get("content-type", "json").lower() and not is_plainly_small(body):
                    values = await asyncio.to_thread(count_values, body)
                    self._take(max(0, values * _BYTES_PER_VALUE - len(body)), held)
            except ClientDisconnect:
                return None
            except Refusal as refusal:
                return await refusal_response(refusal)(scope, receive, send)
            unread: list[Message] = [{"type": "http.request", "body": body}]

            async def replay() -> Message:
                return unread.pop() if unread else await receive()

            try:
                await self._app(scope, replay, send)
            finally:
                del scope["body"]  # An idle connection keeps its last scope.

    async def _read(self, receive: Receive, limit: int, held: ExitStack) -> bytes:
        chunks, size = [], 0
        while True:
            try:
                async with asyncio.timeout(_SILENT_SECONDS):
                    message = await receive()
            except TimeoutError:
                raise BadInput(f"The body stopped arriving for {_SILENT_SECONDS} seconds.") from None
            if message["type"] == "http.disconnect":
                raise ClientDisconnect
            chunks.append(message.get("body", b""))
            size += len(chunks[-1])
            _check_size(size, limit)
            if size > _ALWAYS_FITS:
                self._take(len(chunks[-1]), held)
            if not message.get("more_body"):
                return b"".join(chunks)

    def _take(self, size: int, held: ExitStack) -> None:
        if self._taken + size > ROOM:
            raise Unavailable("The server is busy with other large requests. Try again shortly.", code="overloaded")
        self._taken += size
        held.callback(self._give_back, size)

    def _give_back(self, size: int) -> None:
        self._taken -= size


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        raise TooLarge(f"The body of this call may be at most {limit // MB} MB. Send less at a time.")
