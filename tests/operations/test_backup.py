from contextlib import closing

import pytest
from sqlmodel import SQLModel, select

from judge import local
from judge.store import copying
from judge.store.database import Database
from tests.support.workspace import RUBRIC


def fill(client):
    client.put_rubric(RUBRIC)
    client.grade_many("replies", [{"item_id": f"item-{n}", "output": f"สวัสดี {n} \0"} for n in range(5)])
    client.open_round("replies", size=3)
    client.add_reviews("replies", [{"item_id": "item-1", "criterion": "polite", "score": False, "critique": "Curt"}])
    return client.issue_key("expert-1", "reviewer")


def every_row(url):
    with closing(Database(url)) as database, database.read() as session:
        tables = SQLModel.metadata.tables.items()
        return {name: set(map(tuple, session.connection().execute(select(table)))) for name, table in tables}


def goes_on_working(url):
    with local.Client(database_url=url) as client:
        client.grade("replies", "One more.")
        client.add_reviews("replies", [{"item_id": "item-2", "criterion": "polite", "score": True}])
        return len(client.grades("replies")) == 6 and len(client.reviews("replies")) == 2


def test_a_backup_of_a_database_in_use_restores_every_row(client, run, database_url, tmp_path, monkeypatch):
    fill(client)
    assert "5 grades, 1 reviews" in run("backup", "monday.db").output
    saved = (tmp_path / "monday.db").read_bytes()
    assert (tmp_path / "monday.db").stat().st_mode & 0o077 == 0

    monkeypatch.setenv("JUDGE_DATABASE_URL", restored := f"sqlite:///{tmp_path / 'restored.db'}")
    assert run("restore", "monday.db").exit_code == 0
    assert every_row(restored) == every_row(database_url)
    assert goes_on_working(restored)
    assert (tmp_path / "monday.db").read_bytes() == saved


def test_a_backup_is_of_one_moment(client, run, monkeypatch):
    fill(client)
    copy_table = copying._copy_table

    def with_a_write_after_items(table, reading, writing):
        count = copy_table(table, reading, writing)
        if table.name == "items":
            client.grade("replies", "Too late for the backup.")
        return count

    monkeypatch.setattr(copying, "_copy_table", with_a_write_after_items)
    assert "5 items, 5 grades" in run("backup", "monday.db").output


def test_nothing_is_overwritten_and_nothing_but_a_sound_backup_is_restored(client, run, database_url, tmp_path):
    fill(client)
    run("backup", "monday.db")
    before = every_row(database_url)
    (tmp_path / "cut.db").write_bytes((tmp_path / "monday.db").read_bytes()[:100_000])
    (tmp_path / "empty.db").touch()
    for words, cause in [
        (["backup", "monday.db"], "already exists"),
        (["restore", "monday.db"], "already holds data"),
        (["restore", "cut.db"], "damaged"),
        (["restore", "empty.db"], "not made by"),
    ]:
        result = run(*words)
        assert result.exit_code == 2 and cause in result.output
    assert every_row(database_url) == before


def test_a_missing_database_is_not_backed_up_as_an_empty_one(run, monkeypatch, tmp_path):
    monkeypatch.delenv("JUDGE_DATABASE_URL")
    assert "There is no database" in run("backup", "monday.db").output
    assert "There is no folder backups" in run("backup", "backups/monday.db").output
    assert list(tmp_path.iterdir()) == []


@pytest.mark.usefixtures("environment")
def test_moving_to_postgresql_and_backing_it_up_keeps_every_row(run, postgresql_url, tmp_path, monkeypatch):
    monkeypatch.setenv("JUDGE_DATABASE_URL", old := f"sqlite:///{tmp_path / 'old.db'}")
    with local.Client() as client:
        fill(client)
        assert "Stop `judge serve`" in run("move", postgresql_url).output
    assert run("move", postgresql_url).exit_code == 0
    assert every_row(postgresql_url) == every_row(old)
    assert goes_on_working(postgresql_url)
    assert "already holds data" in run("move", postgresql_url).output

    monkeypatch.setenv("JUDGE_DATABASE_URL", postgresql_url)
    run("backup", "monday.db")
    assert every_row(f"sqlite:///{tmp_path / 'monday.db'}") == every_row(postgresql_url)
