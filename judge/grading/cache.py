"""No answer is paid for twice: answers are kept, and identical calls in flight share one."""

import asyncio
import logging
from collections import OrderedDict
from contextlib import suppress
from dataclasses import dataclass
from typing import Protocol

from pydantic import ValidationError

from judge.core.base import Value, fingerprint
from judge.core.grade import CriterionGrade, Grade
from judge.core.item import Item
from judge.core.rubric import Rubric
from judge.grading.grades import answered
from judge.grading.judge import Judge
from judge.grading.prompt import prompt_for, shown_fields

log = logging.getLogger(__name__)


class Cache(Protocol):
    async def get(self, key: str) -> str | None: ...

    async def put(self, key: str, value: str, text_hash: str) -> None:
        """`text_hash` is the item's, so that erasing an item can find the reasons that quote it."""
        ...


class MemoryCache:
    """Keeps the entries that were used last."""

    def __init__(self, size: int = 10_000) -> None:
        self._size = size
        self._entries: OrderedDict[str, str] = OrderedDict()

    async def get(self, key: str) -> str | None:
        if key in self._entries:
            self._entries.move_to_end(key)
        return self._entries.get(key)

    async def put(self, key: str, value: str, text_hash: str) -> None:
        self._entries[key] = value
        if len(self._entries) > self._size:
            self._entries.popitem(last=False)


class _Entry(Value):
    criteria: dict[str, CriterionGrade]


@dataclass(slots=True)
class Flight:
    task: asyncio.Task[Grade]
    collected: bool = False
    """The first waiter to return carries the attempts, so that they are billed once."""


class Cached:
    """Failures are shared by those who wait for them, but never kept."""

    def __init__(self, judge: Judge, cache: Cache, flights: dict[str, Flight], setup: object) -> None:
        """`setup` names all that shapes the judge's answer besides its name and its prompt."""
        self.name, self._judge, self._cache, self._flights, self._setup = judge.name, judge, cache, flights, setup

    async def grade(self, rubric: Rubric, item: Item) -> Grade:
        shown = shown_fields(item, compare=rubric.compare)
        key = fingerprint(self.name, self._setup, prompt_for(rubric).digest, shown)
        if not (flight := self._flights.get(key)):
            flight = self._flights[key] = Flight(asyncio.create_task(self._fetch(key, rubric, item)))
        grade = await asyncio.shield(flight.task)  # a client that gives up will usually ask again
        if not flight.collected:
            flight.collected = True
            return grade
        shared = answered(
            rubric, item, self.name, {name: answer.model_copy() for name, answer in grade.criteria.items()}
        )
        shared.status, shared.error, shared.cached = grade.status, grade.error, not grade.error
        return shared

    async def _fetch(self, key: str, rubric: Rubric, item: Item) -> Grade:
        try:
            if kept := await self._cache.get(key):
                with suppress(ValidationError):  # written by another release, so ask again
                    grade = answered(rubric, item, self.name, _Entry.model_validate_json(kept).criteria)
                    grade.cached = True
                    return grade
            grade = await self._judge.grade(rubric, item)
            if not grade.error:
                await self._keep(key, grade, item)
            return grade
        finally:
            del self._flights[key]

    async def _keep(self, key: str, grade: Grade, item: Item) -> None:
        entry = _Entry(criteria=grade.criteria).model_dump_json(exclude_defaults=True)
        try:
            await self._cache.put(key, entry, item.text_hash)
        except Exception as error:  # the answer is paid for, and good without the cache
            log.warning("A judge's answer could not be cached: %s", type(error).__name__)
