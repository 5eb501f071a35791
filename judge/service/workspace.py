"""Workspace: one team's database and judges, and the shared state of the process that serves them."""

import asyncio
from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from judge import DEFAULT_PORT
from judge.core.calibration import Calibration
from judge.core.grade import Grade
from judge.core.item import Item
from judge.core.job import Job
from judge.core.key import Key
from judge.core.review import Review
from judge.core.rubric import Rubric
from judge.grading.bench import Bench
from judge.service.batching import Batched
from judge.service.run_state import RunState
from judge.settings import Settings
from judge.store import cache, grades, items, keys, reviews, rubrics
from judge.store.database import Database


@dataclass(frozen=True)
class Served:
    """A rubric version as it is in force now."""

    rubric: Rubric
    """With the text of its examples filled in."""
    calibrations: dict[str, Calibration]
    """The active ones, by judge."""
    revision: int


class Graded(NamedTuple):
    rubric: Rubric
    item: Item
    grade: Grade


class Workspace:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.base_url = (settings.public_url or f"http://127.0.0.1:{DEFAULT_PORT}").rstrip("/")
        self.db = Database(database_url(settings))
        self.bench = Bench(settings, _StoredCache(self.db))
        self.served: dict[tuple[str, str], Served] = {}
        self.grading: dict[tuple[object, ...], asyncio.Task[Grade]] = {}
        self.runs = RunState(settings, self.db)
        self.jobs: set[asyncio.Task[Job]] = set()
        # The queries that every grade needs.
        self.find_key = Batched(self._find_keys)
        self.find_head = Batched(self._find_heads)
        self.save_grade = Batched(self._save_grades)

    async def aclose(self) -> None:
        for job in self.jobs:
            job.cancel()
        await asyncio.gather(*self.jobs, return_exceptions=True)
        await self.runs.drain()
        await asyncio.gather(*self.grading.values(), return_exceptions=True)
        await self.bench.aclose()
        self.db.close()

    def _find_keys(self, hashes: list[str]) -> list[Key | None]:
        with self.db.read() as session:
            found = keys.by_hash(session, set(hashes))
        return [found.get(each) for each in hashes]

    def _find_heads(self, names: list[str]) -> list[tuple[str, int] | None]:
        with self.db.read() as session:
            found = rubrics.heads(session, set(names))
        return [found.get(name) for name in names]

    def _save_grades(self, batch: list[Graded]) -> list[tuple[Grade, list[Review]]]:
        """Each grade as stored, with the reviews that its item already has."""
        positions = defaultdict(list)
        for position, each in enumerate(batch):
            positions[each.rubric.name, each.rubric.version].append(position)
        saved = {}
        with self.db.write() as session:
            for _, alike in sorted(positions.items()):
                rubric = batch[alike[0]].rubric
                numbers = items.put(session, rubric.name, [batch[position].item for position in alike])
                kept = grades.add(
                    session, [(number, batch[at].grade) for number, at in zip(numbers, alike, strict=True)]
                )
                reviewed = reviews.applying(session, rubric, set(numbers))
                for position, number, grade in zip(alike, numbers, kept, strict=True):
                    saved[position] = grade, reviewed.get(number, [])
        return [saved[position] for position in range(len(batch))]


class _StoredCache:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._get = Batched(self._get_many)
        self._put = Batched(self._put_many)

    async def get(self, key: str) -> str | None:
        return await self._get(key)

    async def put(self, key: str, value: str, text_hash: str) -> None:
        await self._put((key, value, text_hash))

    def _get_many(self, wanted: list[str]) -> list[str | None]:
        with self._db.read() as session:
            return cache.get(session, wanted)

    def _put_many(self, entries: list[tuple[str, str, str]]) -> list[None]:
        with self._db.write() as session:
            cache.put(session, entries)
        return [None] * len(entries)


def database_url(settings: Settings) -> str:
    if settings.database_url:
        return settings.database_url.get_secret_value()
    if not settings.home.exists():
        # It will hold customers' text: keep it from other users and from git.
        settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        (settings.home / ".gitignore").write_text("*\n")
    return f"sqlite:///{settings.home.resolve() / 'judge.db'}"
