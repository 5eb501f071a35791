"""Does what a caller asks once, however often and of however many processes it is asked."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import datetime, timedelta
from typing import NamedTuple

from judge.core.base import fingerprint, now
from judge.core.errors import BadInput, Conflict, Unavailable
from judge.core.key import SECRET_SHAPE, Key
from judge.core.limits import MB
from judge.service.workspace import Workspace
from judge.store import idempotency
from judge.store.tables.operations import AnswerRow

log = logging.getLogger(__name__)

KEPT_FOR = timedelta(hours=24)
LEASE = timedelta(seconds=15)
"""A claim that is not renewed for this long belongs to a process that died, or that a long write has held up."""
_SECONDS_BETWEEN_RENEWALS = 3.0
_PAUSES = (0.05, 0.1, 0.25, 0.5, *[1.0] * 25)
_LARGEST_KEPT = 5 * MB


class Answer(NamedTuple):
    status: int
    content_type: str | None
    body: bytes


class Once:
    def __init__(self, workspace: Workspace) -> None:
        self._db = workspace.db

    async def do(self, caller: Key, name: str, request: str, act: Callable[[], Awaitable[Answer]]) -> Answer:
        """`request` is a digest of all that is asked. A repeat that arrives early waits for the first answer."""
        claim, lapsed = fingerprint(caller.id, name), None
        for pause in _PAUSES:
            earlier = await asyncio.to_thread(self._claim, claim, request, lapsed)
            if earlier is None:
                return await self._act(claim, act)
            if earlier.expires_at < now():  # If its holder lives, it can renew now that the database is free.
                lapsed = earlier.expires_at
                await asyncio.sleep(2 * _SECONDS_BETWEEN_RENEWALS)
                continue
            if earlier.request != request:
                raise BadInput(
                    "This Idempotency-Key was used for a different request. Use a new one.",
                    code="idempotency_key_reused",
                )
            if earlier.status is not None:
                return _replay(earlier.status, earlier)
            await asyncio.sleep(pause)
        raise Unavailable("The first request with this Idempotency-Key is still at work.", code="in_progress")

    async def _act(self, claim: str, act: Callable[[], Awaitable[Answer]]) -> Answer:
        renewing, answer = asyncio.create_task(self._keep_renewing(claim)), None
        try:
            answer = await act()
            return answer
        finally:
            renewing.cancel()
            try:
                await asyncio.to_thread(self._settle, claim, answer)
            except Unavailable:  # The work is committed, so its answer must still go out.
                log.warning("The answer to a request with an Idempotency-Key could not be stored.")

    async def _keep_renewing(self, claim: str) -> None:
        while True:
            await asyncio.sleep(_SECONDS_BETWEEN_RENEWALS)
            with suppress(Unavailable):
                await asyncio.to_thread(self._renew, claim)

    def _claim(self, claim: str, request: str, lapsed: datetime | None) -> AnswerRow | None:
        with self._db.write(lock=claim) as session:
            return idempotency.claim(session, claim, request, LEASE, lapsed)

    def _renew(self, claim: str) -> None:
        with self._db.write() as session:
            idempotency.renew(session, claim, now() + LEASE)

    def _settle(self, claim: str, answer: Answer | None) -> None:
        """A refusal changed nothing, so the same request may be tried again."""
        with self._db.write() as session:
            if answer is None or answer.status >= 400:
                idempotency.release(session, claim)
            else:
                keepable = len(answer.body) <= _LARGEST_KEPT and not SECRET_SHAPE.search(answer.body.decode("latin-1"))
                body = answer.body if keepable else None
                idempotency.finish(session, claim, answer.status, answer.content_type, body, now() + KEPT_FOR)


def _replay(status: int, earlier: AnswerRow) -> Answer:
    if earlier.body is None:
        raise Conflict(
            "This request was already carried out. Its answer was not kept: it held a new key or was very large, or "
            "an item has been erased since. If it issued a key that you never received, revoke that and issue another.",
            code="already_done",
        )
    return Answer(status, earlier.content_type, earlier.body)
