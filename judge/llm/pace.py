"""How fast one model is called: the operator's rates, and a concurrency that yields when the provider says 429."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from judge.settings import ModelSettings


class Rate:
    """Spreads a minute's allowance evenly, since providers enforce theirs over seconds too."""

    def __init__(self, per_minute: int) -> None:
        self._seconds_each = 60 / per_minute
        self.free_at = 0.0

    def spend(self, amount: float, now: float) -> None:
        self.free_at = max(self.free_at, now) + amount * self._seconds_each

    def correct(self, amount: float) -> None:
        self.free_at += amount * self._seconds_each


class Pace:
    """Concurrency halves on a 429 and creeps back with each answer, as in TCP's congestion control."""

    def __init__(self, concurrency: int, settings: ModelSettings) -> None:
        self.limit = self._ceiling = float(concurrency)
        self._requests = Rate(settings.requests_per_minute) if settings.requests_per_minute else None
        self._tokens = Rate(settings.tokens_per_minute) if settings.tokens_per_minute else None
        self._running = 0
        self._paused_until = self._slowed_at = 0.0
        self._queue = asyncio.Lock()  # only the head of the queue watches the clock and the limit
        self._ended = asyncio.Event()

    @asynccontextmanager
    async def turn(self, tokens: int) -> AsyncIterator[None]:
        async with self._queue:
            while (wait := self._free_at() - time.monotonic()) > 0 or self._running >= int(self.limit):
                self._ended.clear()
                await (asyncio.sleep(wait) if wait > 0 else self._ended.wait())
            for rate, amount in ((self._requests, 1), (self._tokens, tokens)):
                if rate:
                    rate.spend(amount, time.monotonic())
            self._running += 1
        try:
            yield
        finally:
            self._running -= 1
            self._ended.set()

    def answered(self, unforeseen_tokens: int) -> None:
        self.limit = min(self._ceiling, self.limit + max(1 / self.limit, 0.25))
        if self._tokens:
            self._tokens.correct(unforeseen_tokens)

    def throttled(self, sent_at: float, pause: float) -> None:
        now = time.monotonic()
        self._paused_until = max(self._paused_until, now + pause)
        if sent_at >= self._slowed_at:  # calls that were already under way report the same overload
            self.limit, self._slowed_at = max(1.0, self.limit / 2), now

    def _free_at(self) -> float:
        return max([self._paused_until, *(rate.free_at for rate in (self._requests, self._tokens) if rate)])
