"""A POST that repeats an `Idempotency-Key` gets the first answer again, and does nothing."""

import hashlib

from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from judge.api.errors import refusal_response
from judge.core.errors import BadInput, Refusal
from judge.service.idempotency import Answer, Once
from judge.service.workspace import Workspace

_MAX_KEY_LENGTH = 255


class Idempotency:
    def __init__(self, app: ASGIApp, workspace: Workspace) -> None:
        self._app, self._once = app, Once(workspace)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        name = scope.get("method") == "POST" and Headers(scope=scope).get("idempotency-key")
        await (self._answer_once(name, scope, receive, send) if name else self._app(scope, receive, send))

    async def _answer_once(self, name: str, scope: Scope, receive: Receive, send: Send) -> None:
        held_back: list[Message] = []

        async def hold_back(message: Message) -> None:
            held_back.append(message)

        async def act() -> Answer:
            await self._app(scope, receive, hold_back)
            start, *rest = held_back
            content_type = Headers(raw=start["headers"]).get("content-type")
            return Answer(start["status"], content_type, b"".join(part.get("body", b"") for part in rest))

        try:
            if len(name) > _MAX_KEY_LENGTH:
                raise BadInput(f"Idempotency-Key may have at most {_MAX_KEY_LENGTH} characters.")
            answer = await self._once.do(scope["key"], name, _digest(scope), act)
        except Refusal as refusal:
            await refusal_response(refusal)(scope, receive, send)
            return
        if not held_back:
            replayed = Response(answer.body, answer.status, {"Idempotent-Replayed": "true"}, answer.content_type)
            await replayed(scope, receive, send)
        for message in held_back:
            await send(message)


def _digest(scope: Scope) -> str:
    digest = hashlib.sha256(repr((scope["path"], scope["query_string"])).encode())
    digest.update(scope["body"])
    return digest.hexdigest()
