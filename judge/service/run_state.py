"""What the runs of one process share."""

import asyncio
import logging
import math
import threading
import time
from dataclasses import dataclass, field
from functools import partial
from weakref import WeakValueDictionary

from judge.grading.bench import EMBEDDED
from judge.service.batching import Batched
from judge.service.run_results import save_results
from judge.settings import Settings
from judge.store.database import Database

log = logging.getLogger(__name__)
GRACE = 10.0
"""Seconds that calls under way are given to end and be stored, when the process stops."""
_SECONDS_BETWEEN_REPORTS = 30


@dataclass
class Lane:
    """One run's chunks take turns to start their items, so each run waits for one slot at a time and all move on."""

    turn: asyncio.Lock = field(default_factory=asyncio.Lock)
    goes_on: bool = True


class RunState:
    def __init__(self, settings: Settings, db: Database) -> None:
        # Enough to keep every call busy while others are being stored, and so few that a single grade never finds
        # a long queue. The embedded judge takes one item at a time.
        embedded = settings.models[0].startswith(EMBEDDED)
        self.slots = asyncio.Semaphore(2 if embedded else math.ceil(settings.concurrency * 1.5))
        self.save = Batched(partial(save_results, db))
        self.chunks: set[asyncio.Task[None]] = set()
        self.attended: dict[str, asyncio.Task[None]] = {}
        self.wake_worker: threading.Event | None = None
        """Set up while this process is a worker. Without it, the process grades the runs that it starts itself."""
        self.closing = False
        self._lanes: WeakValueDictionary[str, Lane] = WeakValueDictionary()
        self._reported_at = -math.inf

    def lane(self, run_id: str) -> Lane:
        return self._lanes.setdefault(run_id, Lane())

    def report(self, outage: Exception) -> None:
        if time.monotonic() - self._reported_at > _SECONDS_BETWEEN_REPORTS:
            self._reported_at = time.monotonic()
            log.warning("Runs are waiting, and will go on by themselves. %s", outage)

    async def drain(self) -> None:
        """Start no more items, and store those under way."""
        self.closing = True
        for tasks in (self.chunks, self.attended.values()):
            if tasks:
                _, late = await asyncio.wait(tasks, timeout=GRACE)
                for task in late:
                    task.cancel()
                await asyncio.gather(*late, return_exceptions=True)
