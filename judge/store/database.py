"""Connections and transactions, on SQLite or PostgreSQL."""

import sqlite3
import threading
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext, suppress
from functools import cache
from typing import Any

from sqlalchemy import URL, Executable, create_engine, event, exc, func, make_url, select
from sqlalchemy.dialects import postgresql, sqlite
from sqlmodel import Session, SQLModel

from judge.core.errors import BadInput, Unavailable
from judge.store.schema import needs_upgrade, upgrade

_VALUES_PER_QUERY = 5000
_SECONDS_FOR_THE_WRITE_LOCK = 180
"""On SQLite. An erasure holds it while the whole file is rewritten."""


class Database:
    def __init__(self, url: str) -> None:
        self.url = _with_driver(url)
        self.is_sqlite = self.url.get_backend_name() == "sqlite"
        if self.is_sqlite:
            # Without the driver's implicit BEGIN, `write` can take the write lock before it reads.
            arguments = {"timeout": _SECONDS_FOR_THE_WRITE_LOCK, "isolation_level": None}
            self.engine = create_engine(self.url, connect_args=arguments, max_overflow=-1, hide_parameters=True)
            event.listen(self.engine, "connect", _configure_sqlite)
        else:
            # The ping replaces connections that a restart of the database has broken.
            self.engine = create_engine(
                self.url, connect_args={"connect_timeout": 5}, pool_size=10, pool_pre_ping=True, hide_parameters=True
            )
        # SQLite's own waiting polls with growing sleeps; threads of one process can queue instead.
        self._one_writer = threading.Lock() if self.is_sqlite else nullcontext()
        with self.read() as session:  # Opening need not wait for another process's long write.
            outdated = needs_upgrade(session.connection())
        if outdated:
            with self.write(lock="schema") as session:
                upgrade(session.connection())
        if self.is_sqlite:
            # Only now, so that a database that was refused is left untouched.
            with self.read() as session:
                session.connection().exec_driver_sql("PRAGMA journal_mode = WAL")

    @contextmanager
    def read(self) -> Iterator[Session]:
        try:
            with Session(self.engine, expire_on_commit=False) as session:
                yield session
        except (exc.DBAPIError, exc.TimeoutError) as error:
            lost = isinstance(error, exc.DBAPIError) and error.connection_invalidated
            damaged = type(error) is exc.DatabaseError
            if not (lost or damaged or isinstance(error, exc.OperationalError | exc.TimeoutError)):
                raise
            cause = str(getattr(error, "orig", "all connections are busy")).splitlines()[0]
            raise Unavailable(f"The database is not available: {cause}", code="database_unavailable") from error

    @contextmanager
    def write(self, lock: str | None = None) -> Iterator[Session]:
        """All or nothing. Writers that name the same `lock` take turns, across processes too."""
        with self._one_writer, self.read() as session:
            if self.is_sqlite:
                session.connection().exec_driver_sql("BEGIN IMMEDIATE")
            else:
                _take_turn(session, lock)
            yield session
            session.commit()

    @contextmanager
    def write_briefly(self, lock: str | None = None) -> Iterator[Session]:
        """For locks that every worker needs: PostgreSQL frees them if their holder freezes or its machine vanishes."""
        with self.write() as session:
            if not self.is_sqlite:
                session.connection().exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = '15s'")
                _take_turn(session, lock)
            yield session

    def queue_url(self) -> str:
        """Where DBOS keeps its queue: a schema of the same PostgreSQL database, or a file beside the SQLite one."""
        if not self.is_sqlite:
            return self.url.render_as_string(hide_password=False)
        # A file has one writer at a time, and grades should not wait for the queue's bookkeeping.
        with closing(sqlite3.connect(file := f"{self.url.database}.queue", timeout=30)) as connection:
            connection.execute("PRAGMA journal_mode = WAL")
        return f"sqlite:///{file}"

    def close(self) -> None:
        self.engine.dispose()


def insert_new(session: Session, table: type[SQLModel], rows: Sequence[dict[str, Any]]) -> None:
    """Insert in bulk, passing over rows that are already there."""
    if rows:
        connection = session.connection()
        connection.execute(_insert_new(connection.dialect.name, table), rows)


def chunks[T](values: Sequence[T]) -> Iterator[Sequence[T]]:
    """Databases limit how many values one query may hold."""
    for start in range(0, len(values), _VALUES_PER_QUERY):
        yield values[start : start + _VALUES_PER_QUERY]


@cache
def _insert_new(dialect: str, table: type[SQLModel]) -> Executable:
    return (sqlite.insert(table) if dialect == "sqlite" else postgresql.insert(table)).on_conflict_do_nothing()


def _take_turn(session: Session, lock: str | None) -> None:
    if lock:
        session.connection().execute(select(func.pg_advisory_xact_lock(zlib.crc32(lock.encode()))))


def _with_driver(url: str) -> URL:
    with suppress(exc.ArgumentError, ValueError):  # Their messages may quote the password.
        parsed = make_url(url)
        if parsed.get_backend_name() in ("postgresql", "postgres"):
            return parsed.set(drivername="postgresql+psycopg")
        if parsed.get_backend_name() == "sqlite" and parsed.database not in (None, "", ":memory:"):
            return parsed.set(drivername="sqlite")
    raise BadInput(
        "Write a database's address, as in JUDGE_DATABASE_URL, as sqlite:///FILE or "
        "postgresql://USER:PASSWORD@HOST:PORT/NAME."
    )


def _configure_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    # Full sync: a write is acknowledged only once it would survive a power cut.
    connection.executescript("PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON")
