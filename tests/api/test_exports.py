import csv
import io
import json

import pandas as pd
import pytest

from judge.core.errors import Forbidden, NotFound
from judge.core.grade import Grade
from judge.core.review import Review
from judge.core.round import Round
from tests.support.workspace import RUBRIC

TEXT = '=1+1, "ราคา"\nสอง\u2028บรรทัด'


def exported(client, what, **options):
    file = io.BytesIO()
    client.export("replies", what, file, **options)
    return file.getvalue()


def table(data):
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline="")))


def import_scores(client, count):
    rows = [{"item_id": str(n), "judge": "j", "criterion": "accuracy", "score": 1 + n % 5} for n in range(count)]
    client.import_scores("replies", rows)


def test_more_than_a_page_of_grades_and_reviews_is_exported_whole_and_in_order(client):
    import_scores(client, 1001)
    client.add_reviews("replies", [{"item_id": str(n), "criterion": "polite", "score": True} for n in range(1001)])
    for what, kind, listed in [("grades", Grade, client.grades), ("reviews", Review, client.reviews)]:
        expected = listed("replies")
        assert len(expected) == 1001
        assert list(map(kind.model_validate_json, exported(client, what, format="jsonl").splitlines())) == expected
        assert [row["item_id"] for row in table(exported(client, what))] == [each.item_id for each in expected]


def test_a_round_has_a_row_for_each_drawn_item(client):
    import_scores(client, 10)
    drawn = client.open_round("replies", size=4)
    assert [(row["item_id"], row["probability"]) for row in client.rows("replies", "rounds")] == [
        (draw.item_id, draw.probability) for draw in drawn.items
    ]
    assert Round.model_validate_json(exported(client, "rounds", format="jsonl")) == drawn


def test_item_text_comes_only_when_asked_for_and_cannot_run_as_a_formula(client):
    client.grade("replies", TEXT, model="claude-sonnet-4", tags=["a"])
    assert "output" not in table(exported(client, "grades"))[0]
    assert table(exported(client, "grades", items=True))[0]["output"] == f"'{TEXT}"
    assert client.rows("replies", items=True)[0]["output"] == TEXT
    assert json.loads(exported(client, "grades", format="jsonl", items=True))["item"]["output"] == TEXT


def test_rows_go_into_pandas_with_an_error_as_missing_and_the_criteria_of_every_version(client):
    for output in ("Good.", "[bad]", "[broken]"):
        client.grade("replies", output)
    client.grade(RUBRIC.changed(criteria={"short": {"question": "Is it short?"}}), "Good.")
    frame = pd.DataFrame(client.rows("replies"))
    assert list(frame["status"]) == ["graded", "graded", "error", "graded"]
    assert (frame["accuracy.score"].mean(), frame["short.score"].count()) == (3, 1)


def test_an_empty_table_has_the_header_of_a_full_one(client):
    kinds = ("grades", "reviews", "rounds")
    empty = [exported(client, what) for what in kinds]
    import_scores(client, 2)
    client.open_round("replies")
    client.add_reviews("replies", [{"item_id": "0", "criterion": "polite", "score": True}])
    assert empty == [exported(client, what).splitlines(keepends=True)[0] for what in kinds]


@pytest.mark.parametrize(("role", "what"), [("reviewer", "grades"), ("caller", "reviews"), ("caller", "rounds")])
def test_an_export_needs_the_role_that_its_list_needs(client_with, role, what):
    with pytest.raises(Forbidden):
        exported(client_with(role), what)


@pytest.mark.parametrize("what", ["grades", "reviews", "rounds"])
def test_an_unknown_rubric_is_refused_before_the_stream_starts(client, what):
    with pytest.raises(NotFound, match="no rubric"):
        client.rows("missing", what)


def test_the_command_takes_its_format_from_the_file_and_otherwise_prints_csv(client, run, tmp_path):
    import_scores(client, 2)
    assert len(table(run("export", "grades", "-r", "replies").stdout_bytes)) == 2
    assert run("export", "grades", "-r", "replies", "-o", "out/grades.jsonl").exit_code == 0
    assert (tmp_path / "out/grades.jsonl").read_bytes() == exported(client, "grades", format="jsonl")
    assert run("export", "grades", "-r", "replies", "-o", "grades.xlsx").exit_code == 2
