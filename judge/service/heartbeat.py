"""Tells dead workers from live ones, which DBOS leaves to its user."""

from judge.store import workers
from judge.store.database import Database

SECONDS_BETWEEN_BEATS = 2.0
MISSED_BEATS = 8
"""Taking a live worker for dead can repeat calls, but never doubles a grade."""


class Heartbeat:
    """Silence is counted in this worker's own beats, not in seconds: nobody can be heard while the database is down."""

    def __init__(self, db: Database, worker: str) -> None:
        self._db, self._worker, self._count = db, worker, 0
        self._silences: dict[tuple[str, int], int] = {}

    def beat(self) -> None:
        """Say that this worker is alive, and strike off those that have been silent too long."""
        self._count += 1
        with self._db.write_briefly(lock="workers") as session:
            workers.beat(session, self._worker, self._count)
            silences = {last: self._silences.get(last, -1) + 1 for last in workers.beats(session).items()}
            workers.remove(session, [worker for (worker, _), missed in silences.items() if missed >= MISSED_BEATS])
        self._silences = silences

    def alive(self) -> set[str]:
        with self._db.read() as session:
            return set(workers.beats(session))

    def leave(self) -> None:
        with self._db.write_briefly(lock="workers") as session:
            workers.remove(session, [self._worker])
