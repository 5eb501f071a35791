import io
import subprocess

import psycopg
import pytest
from click.testing import CliRunner
from sqlmodel import SQLModel, select

from judge import local
from judge.cli import main
from judge.core.errors import NotFound
from judge.store import erasure
from judge.store.database import Database
from tests.support.provider import verdict
from tests.support.workspace import RUBRIC

MARK = "Zq7private"
TEXT = f"Dear {MARK}, your card ends in 4242."
HOLD_NO_ITEM_TEXT = {
    *("announcements", "calibrations", "carry_overs", "changes", "draws", "findings", "items", "jobs", "keys"),
    *("outcomes", "reveals", "rounds", "rubric_versions", "rubrics", "run_items", "runs", "sifts", "suite_runs"),
    *("tasks", "trials", "workers"),
}


def quoting(call):
    return {name: answer | {"reason": f"It says {call.field('output')[:40]}"} for name, answer in verdict(call).items()}


@pytest.fixture
def places(database_url, tmp_path):
    """`places()` names the tables, and the SQLite files, in which the mark can be found."""
    database = Database(database_url)

    def search():
        with database.read() as session:
            tables = SQLModel.metadata.tables.items()
            rows = {name: session.connection().execute(select(table)).all() for name, table in tables}
        found = {name for name in rows if any(MARK in str(cell) for row in rows[name] for cell in row)}
        return found | {"file" for file in tmp_path.glob("judge.db*") if MARK.encode() in read_apart(file)}

    yield search
    database.close()


def read_apart(file):
    """Closing a file would drop the locks that SQLite holds on it in this process."""
    return subprocess.run(["cat", file], capture_output=True, check=True).stdout


@pytest.fixture
def spread(client, provider):
    """The text, in every place that it can reach."""
    provider.respond = quoting
    client.put_rubric(RUBRIC.changed(checks=[{"type": "regex", "pattern": "refund", "required": False}]))
    client.grade("replies", TEXT, item_id="private", context=[f"{MARK} lives here. " * 2000])
    client.start_run("replies", [{"item_id": f"other-{n}", "output": f"Hello {n}"} for n in range(20)], calibrated=True)
    client.flag("replies", "private", note=f"{MARK} complained")
    client.next_task("replies")
    client.add_reviews("replies", [{"item_id": "private", "criterion": "accuracy", "score": 2, "critique": TEXT}])
    client.follow_run(client.runs()[0].id)
    return client.grades("replies", item_id="private")[0]


def test_every_table_is_known_to_be_cleaned_or_to_hold_no_text():
    assert set(SQLModel.metadata.tables) == set(erasure.TABLES_WITH_TEXT) | HOLD_NO_ITEM_TEXT


def test_erased_text_is_in_no_table_or_byte_and_the_scores_stay(client, spread, places):
    assert places() >= set(erasure.TABLES_WITH_TEXT)
    erased = client.erase_items(["private", "mistyped"])
    assert (erased.items, erased.unknown_ids) == (1, ["mistyped"])
    assert places() == set()

    detail = client.grade_detail(spread.id)
    assert (detail.item, detail.grade.score, detail.grade.passed) == (None, spread.score, spread.passed)
    assert [review.score for review in detail.reviews] == [2]
    assert client.grades("replies", item_id="other-1")[0].criteria["polite"].reason == "It says Hello 1"
    assert (client.changes()[0].action, client.changes()[0].subject) == ("erased items", "private")


def test_postgresql_keeps_no_sample_of_the_text_in_its_statistics(environment, postgresql_url, provider):
    provider.respond = quoting
    with local.Client(database_url=postgresql_url) as client, psycopg.connect(postgresql_url, autocommit=True) as raw:
        client.put_rubric(RUBRIC)
        for item_id in ("a", "b"):
            client.grade("replies", f"{TEXT} {item_id}", item_id=item_id)
            client.flag("replies", item_id, note=TEXT)
            client.add_reviews(
                "replies", [{"item_id": item_id, "criterion": "polite", "score": True, "critique": TEXT}]
            )
        raw.execute("ANALYZE")  # As autovacuum does by itself.
        client.erase_items(["a", "b"])
        samples = raw.execute("SELECT tablename, pg_stats::text FROM pg_stats").fetchall()
    assert {table for table, _ in samples} >= {"texts", "grades", "reviews"}
    assert {table for table, sample in samples if MARK in sample or MARK.encode().hex() in sample} == set()


def test_an_erased_item_that_is_sent_again_is_graded_but_stays_erased(client, provider, places):
    provider.respond = quoting
    client.grade("replies", TEXT, item_id="private")
    client.erase_items(["private"])
    assert client.grade("replies", TEXT, item_id="private").passed
    client.add_reviews("replies", [{"item_id": "private", "criterion": "polite", "score": True, "critique": TEXT}])
    assert places() - {"file"} == set()

    other = client.grade("replies", "New words under the old id.", item_id="private")
    assert client.grade_detail(other.id).reviews == []


def test_the_same_text_goes_under_every_id_and_rubric(client, places):
    client.grade("replies", TEXT, item_id="private")
    client.grade(RUBRIC.changed(name="second"), TEXT, item_id="copy")
    assert client.erase_items(["private"], rubric="replies").items == 2
    assert places() == set()


def test_another_process_stops_showing_the_item_as_an_example(client, provider):
    client.grade("replies", TEXT, item_id="private")
    client.put_rubric(RUBRIC.changed(examples=[{"item_id": "private", "scores": {"polite": True}}]))
    with local.Client() as other:
        other.grade("replies", "Before.")
        assert MARK in provider.calls[-1].prompt
        client.erase_items(["private"])
        other.grade("replies", "After.")
    assert MARK not in provider.calls[-1].prompt


def test_a_rubric_that_has_the_text_written_out_is_named(client):
    client.grade("replies", TEXT, item_id="private")
    copied = client.put_rubric(RUBRIC.changed(examples=[{"output": TEXT, "scores": {"polite": True}}]))
    assert client.erase_items(["private"]).still_quoted_by == [f"replies {copied.version}"]


def test_an_unknown_id_is_refused_and_the_command_asks_first(client, run):
    with pytest.raises(NotFound):
        client.erase_items(["nobody"])
    grade = client.grade("replies", TEXT, item_id="private")
    assert run("erase", "private").exit_code == 1 and client.grade_detail(grade.id).item
    assert run("erase", "private", "--yes").exit_code == 0 and not client.grade_detail(grade.id).item


def test_ctrl_c_at_a_question_is_not_taken_for_a_failed_gate():
    class Keyboard(io.BytesIO):
        def read1(self, _size=-1):
            raise KeyboardInterrupt

    assert CliRunner().invoke(main, ["erase", "private"], input=Keyboard()).exit_code == 130
