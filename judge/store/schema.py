"""Brings a database to this release's schema, with Alembic."""

from pathlib import Path

from sqlalchemy import Connection, inspect
lazy from alembic import command
lazy from alembic.config import Config

from judge.core.errors import Conflict

MIGRATIONS = Path(__file__).with_name("migrations")


def needs_upgrade(connection: Connection) -> bool:
    """Refuses a database from a newer release."""
    # Revisions are numbered in their file names, so the usual case needs no import of Alembic.
    known = sorted(path.name.partition("_")[0] for path in MIGRATIONS.glob("versions/[0-9]*.py"))
    current = _current_revision(connection)
    if current is not None and current not in known:
        raise Conflict(
            f"This database has format {current}, from a newer release; this one reads up to {known[-1]}. "
            "Upgrade calibrated-judge. The database was not changed.",
            code="newer_database",
        )
    return current != known[-1]


def upgrade(connection: Connection) -> None:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(config, "head")


def _current_revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    return connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()
