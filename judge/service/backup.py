"""Backing up, restoring, and moving to another database. A backup is one SQLite file, whatever it was made from."""

import shutil
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from judge.core.errors import Conflict, NotFound
from judge.service.workspace import database_url
from judge.settings import Settings
from judge.store import copying
from judge.store.database import Database


def back_up(settings: Settings, file: Path) -> dict[str, int]:
    """The server may go on working. The file appears only once it is whole."""
    if file.exists():
        raise Conflict(f"{file} already exists, and a backup never overwrites one. Choose a new name.")
    if not file.parent.is_dir():
        raise NotFound(f"There is no folder {file.parent}. Make it first.")
    with closing(_existing(settings)) as source, TemporaryDirectory(prefix=".backup-", dir=file.parent) as folder:
        draft = Path(folder, "judge.db")
        draft.touch(mode=0o600)
        with closing(Database(f"sqlite:///{draft}")) as target:
            counts = copying.copy(source, target)
            copying.leave_write_ahead_log(target)
        draft.rename(file)
    return counts


def restore(settings: Settings, file: Path) -> dict[str, int]:
    """Into the configured database, which must be empty."""
    with TemporaryDirectory() as folder:
        # Opening a backup from an earlier release upgrades it, and the original must stay as it is.
        working_copy = Path(shutil.copyfile(file, Path(folder, "judge.db")))
        copying.check_backup(working_copy)
        with (
            closing(Database(f"sqlite:///{working_copy}")) as source,
            closing(Database(database_url(settings))) as target,
        ):
            return copying.copy(source, target)


def move(settings: Settings, target_url: str) -> dict[str, int]:
    """The configured database keeps its data."""
    with closing(_existing(settings)) as source:
        if source.is_sqlite and not copying.leave_write_ahead_log(source):
            raise Conflict("Stop `judge serve` and `judge worker` first: what they write later would be left behind.")
        with closing(Database(target_url)) as target:
            return copying.copy(source, target)


def sqlite_file(settings: Settings) -> Path | None:
    """Where the database is or would be, unless it is PostgreSQL."""
    if settings.database_url is None:
        return settings.home.resolve() / "judge.db"
    scheme, _, path = settings.database_url.get_secret_value().partition(":///")
    return Path(path.partition("?")[0]) if scheme.startswith("sqlite") else None


def _existing(settings: Settings) -> Database:
    """Opening creates a database, and a backup of a new, empty one would look like a success."""
    if (file := sqlite_file(settings)) and not file.exists():
        raise NotFound(f"There is no database at {file}. Run this where the server runs, with its settings.")
    return Database(database_url(settings))
