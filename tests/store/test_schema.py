import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlmodel import SQLModel

import judge.store.tables  # noqa: F401
from judge.core.errors import Conflict
from judge.store.database import Database


def test_the_migrations_build_exactly_the_tables_that_the_code_declares(database_url):
    database = Database(database_url)
    with database.read() as session:
        assert compare_metadata(MigrationContext.configure(session.connection()), SQLModel.metadata) == []
    database.close()


def test_a_database_from_a_newer_release_is_refused_untouched(tmp_path):
    file = tmp_path / "newer.db"
    database = Database(f"sqlite:///{file}")
    with database.write() as session:
        session.connection().exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    database.close()
    before = file.read_bytes()
    with pytest.raises(Conflict, match="newer release"):
        Database(f"sqlite:///{file}")
    assert file.read_bytes() == before
