"""Tells dead workers from live ones, which DBOS leaves to its user."""

import time

from judge.store import workers
from judge.store.database import Database

DEAD_AFTER = 15.0
"""Seconds of silence. Taking a live worker for dead can repeat calls, but never doubles a grade."""


class Heartbeat:
    def __init__(self, db: Database, worker: str) -> None:
        self._db, self._worker, self._count = db, worker, 0
        self._first_seen: dict[tuple[str, int], float] = {}

    def beat(self) -> set[str]:
        """Say that this worker is alive, and give all that are."""
        # If this fails, silences are timed afresh: nobody can be heard while the database is down.
        seen_before, self._first_seen = self._first_seen, {}
        self._count += 1
        with self._db.write_briefly(lock="workers") as session:
            workers.beat(session, self._worker, self._count)
            moment = time.monotonic()
            first_seen = {beat: seen_before.get(beat, moment) for beat in workers.beats(session).items()}
            dead = {worker for (worker, _), since in first_seen.items() if moment - since > DEAD_AFTER}
            workers.remove(session, dead)
        self._first_seen = first_seen
        return {worker for worker, _ in first_seen} - dead

    def leave(self) -> None:
        with self._db.write_briefly(lock="workers") as session:
            workers.remove(session, [self._worker])
