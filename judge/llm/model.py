"""A configured model, and the one retry layer of the product."""

import asyncio
import importlib
import os
import random
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from judge.core.cost import total_cost
from judge.core.errors import Problem
from judge.core.grade import Attempt
from judge.llm.call import BadReply, Completion, Failure, Message, Rejected, Trouble, count_tokens
from judge.llm.pace import Pace
from judge.settings import ModelSettings, Settings
lazy from judge.llm import provider

MAX_ATTEMPTS = 4
"""The calls made for one answer, whatever went wrong with them."""
FIRST_BACKOFF = 0.5
MAX_RETRY_AFTER = 60.0
"""Asked to wait longer than this, we give up, so that the next judge can answer."""
MORE_ROOM = 4
MAX_ROOM = 32_000


@dataclass(slots=True)
class Outcome[Answer]:
    """Either `answer` or `error` is set."""

    answer: Answer | None
    error: Problem | None
    attempts: list[Attempt]

    @property
    def cost_usd(self) -> float | None:
        return total_cost(self.attempts)

    @property
    def latency_ms(self) -> float | None:
        """Of the last attempt: the model's own speed, without our waits."""
        return self.attempts[-1].latency_ms if self.attempts else None


class Model:
    """Keep one for each name and event loop: it holds the model's pace, and what it has learnt of its quirks."""

    def __init__(self, name: str, settings: Settings, slots: asyncio.Semaphore | None = None) -> None:
        """Models that are given the same `slots` share one limit on concurrency."""
        self.name = name
        self.settings = settings.model.get(name) or ModelSettings()
        self._timeout = settings.timeout
        self._slots = slots or asyncio.Semaphore(settings.concurrency)
        self._pace = Pace(settings.concurrency, self.settings)
        prefix = name.partition("/")[0].upper() if "/" in name else "OPENAI"
        self.address = self.settings.api_base or os.getenv(f"{prefix}_BASE_URL") or os.getenv(f"{prefix}_API_BASE")
        """Tells apart two servers that go by one model name."""
        self._rejected: set[str] = set()
        self._room = 0
        self._loaded = False

    async def complete(self, messages: list[Message], **parameters: Any) -> Outcome[Completion]:
        """A completion as it comes, even if empty or cut off. `parameters` are litellm's, such as `tools`."""
        return await self.ask(messages, lambda completion: completion, **parameters)

    async def ask[Answer](
        self, messages: list[Message], read: Callable[[Completion], Answer], **parameters: Any
    ) -> Outcome[Answer]:
        """Call until `read` accepts a reply; it raises BadReply otherwise. A model's failure is never raised."""
        await self._load()
        attempts: list[Attempt] = []
        rejected: set[str] = set()
        suspected: set[str] = set()
        room = self._room
        while True:
            attempt = Attempt(model=self.name)
            try:
                answer = read(await self._attempt(attempt, messages, parameters, rejected | suspected, room))
            except Failure as failure:
                attempt.error = failure.problem
                if not isinstance(failure, Rejected) or failure.sent:
                    attempts.append(attempt)
                if len(attempts) == MAX_ATTEMPTS or not _worth_retrying(failure):
                    return Outcome(None, failure.problem, attempts)
                if isinstance(failure, Rejected):
                    rejected |= failure.parameters
                    if len(attempts) == MAX_ATTEMPTS - 1:  # providers name one at a time, and one try is left
                        suspected = set(provider.DISPENSABLE)
                elif failure.problem.code == "cut_off":
                    room = min(MAX_ROOM, MORE_ROOM * max(room, parameters.get("max_tokens", 0)))
                elif isinstance(failure, Trouble):
                    backoff = FIRST_BACKOFF * 2 ** (len(attempts) - 1) * random.uniform(0.5, 1)
                    await asyncio.sleep(max(backoff, failure.retry_after or 0))
            else:
                # Remembered only now that it has helped: an error may name a parameter by coincidence.
                self._rejected |= rejected
                if (attempt.output_tokens or 0) > parameters.get("max_tokens", 0):  # it reasons at length
                    self._room = max(self._room, room)
                return Outcome(answer, None, [*attempts, attempt])

    def price(self, input_tokens: int, output_tokens: int) -> float | None:
        """In US dollars, by the operator's prices or else litellm's list."""
        own = self._own_price(input_tokens, output_tokens)
        return provider.listed_price(self.name, input_tokens, output_tokens) if own is None else own

    async def _load(self) -> None:
        if not self._loaded:  # in a thread, so that a server goes on answering
            await asyncio.to_thread(importlib.import_module, "judge.llm.provider")
            self._loaded = True

    async def _attempt(
        self, attempt: Attempt, messages: list[Message], wanted: dict[str, Any], rejected: set[str], room: int
    ) -> Completion:
        """Make one call in its turn, and record it on `attempt`."""
        foreseen = sum(count_tokens(str(message.get("content"))) for message in messages)
        async with self._pace.turn(foreseen), self._slots:
            attempt.dropped = sorted((rejected | self._rejected) & wanted.keys())
            parameters = self._parameters(wanted, attempt.dropped, room)
            started = time.monotonic()
            try:
                async with asyncio.timeout(self._timeout):  # litellm's own restarts with each byte received
                    completion = await provider.send(self.name, messages, parameters, seconds=self._timeout)
            except TimeoutError:
                raise Trouble("timeout", f"No reply within {self._timeout:g} s; see JUDGE_TIMEOUT.") from None
            except Trouble as trouble:
                if trouble.problem.code == "rate_limited":
                    self._pace.throttled(started, (trouble.retry_after or 0) if _worth_retrying(trouble) else 0)
                raise
            finally:
                attempt.latency_ms = round(1000 * (time.monotonic() - started), 1)
            self._pace.answered((completion.input_tokens or foreseen) + (completion.output_tokens or 0) - foreseen)

        self._bill(attempt, completion)
        return completion

    def _parameters(self, wanted: dict[str, Any], dropped: list[str], room: int) -> dict[str, Any]:
        parameters = {name: value for name, value in wanted.items() if name not in dropped}
        if "logprobs" in dropped:
            parameters.pop("top_logprobs", None)
        if "max_tokens" in parameters:
            parameters["max_tokens"] = max(parameters["max_tokens"], room)
        if self.settings.api_base:
            parameters["api_base"] = self.settings.api_base
        if variable := self.settings.api_key_variable:
            if not os.environ.get(variable):  # litellm would send the provider's usual key to this address instead
                raise Failure("provider_auth", f"Set {variable} to the key for {self.name}.")
            parameters["api_key"] = os.environ[variable]
        return parameters

    def _bill(self, attempt: Attempt, completion: Completion) -> None:
        attempt.input_tokens, attempt.output_tokens = completion.input_tokens, completion.output_tokens
        attempt.cached_tokens, attempt.cost_usd = completion.cached_tokens, completion.cost_usd
        if completion.input_tokens is not None:
            own = self._own_price(completion.input_tokens, completion.output_tokens or 0)
            attempt.cost_usd = completion.cost_usd if own is None else own

    def _own_price(self, input_tokens: int, output_tokens: int) -> float | None:
        reading, writing = self.settings.usd_per_million_input, self.settings.usd_per_million_output
        return None if reading is None or writing is None else (input_tokens * reading + output_tokens * writing) / 1e6


def _worth_retrying(failure: Failure) -> bool:
    return isinstance(failure, BadReply | Trouble | Rejected) and (failure.retry_after or 0) <= MAX_RETRY_AFTER
