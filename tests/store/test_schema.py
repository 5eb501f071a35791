from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlmodel import SQLModel

import judge.store.tables  # noqa: F401
from judge.core.errors import BadInput, Conflict, Unavailable
from judge.store.database import Database
from judge.store.schema import needs_upgrade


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


def test_opening_and_reading_do_not_wait_for_a_writer(database_url):
    with (
        closing(Database(database_url)) as busy,
        busy.write(lock="schema"),
        closing(Database(database_url)) as other,
        other.read() as session,
    ):
        assert not needs_upgrade(session.connection())


@pytest.mark.parametrize("url", ["db/judge", "mysql://db/judge", "sqlite://", "postgresql://me:secret@127.0.0.1:port/"])
def test_a_malformed_address_is_refused_without_quoting_it(url):
    with pytest.raises(BadInput, match="sqlite:///FILE") as caught:
        Database(url)
    assert "secret" not in str(caught.value)


def test_a_file_that_is_no_database_is_refused_untouched(tmp_path):
    (file := tmp_path / "items.csv").write_text(text := "output\n" * 100)
    with pytest.raises(Unavailable, match="not a database"):
        Database(f"sqlite:///{file}")
    assert file.read_text() == text
