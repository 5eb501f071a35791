"""Counts, times and logs requests. They go by their route's pattern, since a real path may hold a customer's id."""

import logging
import time

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from judge.service.metrics import Metrics

log = logging.getLogger("judge.requests")
log.addHandler(logging.NullHandler())  # In judge.local the caller gets the refusal itself.
_METHODS = {"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"}


class Metering:
    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self._app, self._metrics = app, metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started, status = time.perf_counter(), 499  # The usual code for a caller who hung up.

        async def note_status(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        self._metrics.in_flight.inc()
        try:
            await self._app(scope, receive, note_status)
        except Exception:
            status = 500
            raise
        finally:
            self._metrics.in_flight.dec()
            self._record(scope, status, time.perf_counter() - started)

    def _record(self, scope: Scope, status: int, seconds: float) -> None:
        method = scope["method"] if scope["method"] in _METHODS else "other"
        route = f"/v1{scope['route'].path}" if "route" in scope else "unrouted"
        self._metrics.requests.labels(method, route, status).inc()
        self._metrics.seconds.labels(route).observe(seconds)
        level = logging.ERROR if status >= 500 else logging.INFO if status >= 400 else logging.DEBUG
        if log.isEnabledFor(level):
            key_id = scope["key"].id if "key" in scope else None
            facts = {"method": method, "route": route, "status": status, "ms": round(1000 * seconds), "key_id": key_id}
            log.log(level, "%(method)s %(route)s %(status)d", facts)
