"""Copies every table from one database to an empty one, of either kind. Backup, restore and moving all come to this.

The queue is not copied: workers fill it again from the run tables.
"""

import sqlite3
from contextlib import closing
from pathlib import Path

from sqlalchemy import Connection, Table, func, select
from sqlmodel import SQLModel

import judge.store.tables  # noqa: F401  (declares the tables)
from judge.core.errors import BadInput, Conflict
from judge.store.database import Database

_ROWS_AT_ONCE = 200
_OF_LIVE_PROCESSES = {"workers"}


def copy(source: Database, target: Database) -> dict[str, int]:
    """All or nothing, as the source stood at one moment. Gives the number of rows in each table."""
    tables = [table for table in SQLModel.metadata.sorted_tables if table.name not in _OF_LIVE_PROCESSES]
    with source.read() as from_session, target.write(lock="copy") as to_session:
        snapshot = {} if source.is_sqlite else {"isolation_level": "REPEATABLE READ"}
        reading, writing = from_session.connection(execution_options=snapshot), to_session.connection()
        if source.is_sqlite:
            reading.exec_driver_sql("BEGIN")
        if occupied := [table.name for table in tables if writing.execute(select(table).limit(1)).first()]:
            raise Conflict(
                f"The target database already holds data ({', '.join(occupied)}), and nothing is ever overwritten. "
                "Use an empty one.",
                code="not_empty",
            )
        return {table.name: _copy_table(table, reading, writing) for table in tables}


def check_backup(file: Path) -> None:
    try:
        with closing(sqlite3.connect(file)) as connection:
            connection.execute("SELECT version_num FROM alembic_version, rubric_versions LIMIT 1")
            is_sound = connection.execute("PRAGMA integrity_check").fetchone() == ("ok",)
    except sqlite3.DatabaseError:
        is_sound = False
    if not is_sound:
        raise BadInput("This file is damaged, or was not made by `judge backup`. Nothing was restored.")


def leave_write_ahead_log(database: Database) -> bool:
    """Fold a SQLite database into its one file. False while another process has it open."""
    database.close()
    try:
        with closing(sqlite3.connect(str(database.url.database), timeout=1)) as connection:
            connection.execute("PRAGMA journal_mode = DELETE")
    except sqlite3.OperationalError:
        return False
    return True


def _copy_table(table: Table, reading: Connection, writing: Connection) -> int:
    count = 0
    rows = reading.execute(select(table).order_by(*table.primary_key).execution_options(yield_per=_ROWS_AT_ONCE))
    for some in rows.mappings().partitions():
        writing.execute(table.insert(), [dict(row) for row in some])
        count += len(some)
    if writing.dialect.name == "postgresql" and (numbering := table.autoincrement_column) is not None:
        # Rows came with their numbers, so the sequence has not moved.
        sequence = func.pg_get_serial_sequence(table.name, numbering.name)
        writing.execute(select(func.setval(sequence, func.max(numbering))))
    return count
