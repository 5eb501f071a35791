import csv
import io
import json

from hypothesis import given, settings
from hypothesis import strategies as st

from judge.core.base import now
from judge.core.errors import Problem
from judge.core.grade import CriterionGrade, Grade
from judge.core.review import Review
from judge.core.round import Design, Draw, Round
from judge.files.export import as_csv, as_jsonl, grade_rows, review_rows, round_rows
from judge.files.labels import read_reviews, read_scores

KEPT = {"item_id", "content_hash", "reviewer", "criterion", "score", "skipped", "critique", "by"}


def parsed(rows):
    return list(csv.DictReader(io.StringIO("".join(as_csv(rows)), newline="")))


def test_formulas_stay_text_and_numbers_stay_numbers():
    cells = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", " =1"]
    assert [row["a"] for row in parsed({"a": cell} for cell in cells)] == [f"'{cell}" for cell in cells]
    assert parsed([{"=a": -1, "b": None, "c": True, "d": ["é"]}]) == [{"'=a": "-1", "b": "", "c": "true", "d": '["é"]'}]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.text("=+-@' ,;\"07.ไ", min_size=1, max_size=5),
    st.none() | st.text("=-'\t\r\n ,;\"a\u2028", min_size=1, max_size=6),
)
def test_exported_reviews_read_back_unchanged(rubric, upload, name, critique):
    shared = {"item_id": name, "reviewer": name, "critique": critique, "content_hash": "0123"}
    reviews = [
        Review(**shared, criterion="accuracy", score=1),
        Review(**shared, criterion="polite", score=False, by="model"),
        Review(**shared, criterion="intent", score="cancel, now"),
        Review(**shared, criterion="polite", skipped="cannot_judge"),
    ]
    for file in upload("".join(as_csv(review_rows(reviews)))), upload("".join(as_jsonl(reviews)), "a.jsonl"):
        assert [each.model_dump(include=KEPT) for each in read_reviews(file, rubric)] == [
            each.model_dump(include=KEPT) for each in reviews
        ]


def test_a_failed_grade_has_empty_scores_and_the_same_columns(rubric, upload):
    shared = {"rubric": "support", "rubric_version": "v", "judge": "j"}
    grades = [
        Grade(item_id="1", status="error", error=Problem(code="timeout", message="Slow"), **shared),
        Grade(item_id="2", passed=True, criteria={"accuracy": CriterionGrade(score=4, reason="=Fine")}, **shared),
    ]
    rows = parsed(grade_rows(grades))
    assert [(row["passed"], row["accuracy.score"], row["error"]) for row in rows] == [
        ("", "", "timeout"),
        ("true", "4", ""),
    ]
    scores = read_scores(upload("".join(as_csv(grade_rows(grades)))), rubric)
    assert [(each.item_id, each.score, each.reason) for each in scores] == [("1", None, None), ("2", 4, "=Fine")]


def test_a_round_has_a_row_for_each_drawn_item():
    draws = [Draw(item_id="a", probability=0.5), Draw(item_id="b", probability=0.25)]
    facts = {"rubric": "r", "rubric_version": "v", "source": "production", "population": 6, "opened_at": now()}
    rows = parsed(round_rows([Round(id="r1", name="W1", items=draws, design=Design(), **facts)]))
    assert [(row["round_id"], row["position"], row["item_id"], row["probability"]) for row in rows] == [
        ("r1", "1", "a", "0.5"),
        ("r1", "2", "b", "0.25"),
    ]


def test_json_lines_keep_real_characters_on_one_line():
    [line] = "".join(as_jsonl([{"text": "ไทย\n\u2028"}])).splitlines()
    assert "ไทย" in line
    assert json.loads(line) == {"text": "ไทย\n\u2028"}
