import pytest

from judge.core.errors import BadInput, Forbidden
from judge.core.item import Item
from tests.support.workspace import JUDGE, RUBRIC


def test_every_starter_survives_being_written_and_read_as_yaml(client):
    starters = client.starters()
    assert "support-reply" in [each.name for each in starters]
    for starter in starters:
        assert client.read_rubric(client.rubric_yaml(starter)).version == starter.version
    assert [each.name for each in client.rubrics()] == ["replies"]


def test_a_mistake_in_yaml_is_refused_with_its_line(client):
    with pytest.raises(BadInput, match="line 4"):
        client.read_rubric("name: replies\ncriteria:\n  polite:\n    qestion: Is it polite?\n    question: Is it?\n")


def test_a_difference_holds_only_what_changed(client):
    lines = client.rubric_difference(RUBRIC, RUBRIC.changed(description="Replies")).splitlines()
    assert [line for line in lines[2:] if line[0] in "+-"] == ["+description: Replies"]


def test_trying_a_draft_stores_and_activates_nothing(client):
    for draft in (RUBRIC.changed(description="A draft"), RUBRIC.changed(name="unsaved")):
        grade = client.try_draft(draft, Item(output="[score 2]"))
        assert (grade.rubric_version, grade.criteria["accuracy"].score, grade.passed) == (draft.version, 2, False)
    assert [each.version for each in client.rubrics() + client.versions("replies")] == [RUBRIC.version] * 2
    assert (client.grades("replies"), client.report("replies").population) == ([], 0)


def test_a_draft_shows_the_judge_the_stored_items_that_its_examples_name(client, provider):
    client.grade("replies", "A fine specimen", item_id="shown")
    draft = RUBRIC.changed(examples=[{"item_id": "shown", "scores": {"accuracy": 5}}])
    client.try_draft(draft, Item(output="Another"))
    assert "A fine specimen" in provider.calls[-1].prompt
    assert client.rubric("replies").version == RUBRIC.version


def test_files_are_read_under_a_mapping_and_nothing_is_stored(client):
    table = "id,Bot said,Mood,accuracy\n7,สวัสดี,calm,4\n".encode()
    found = client.read_items("replies.csv", table, columns=["output=Bot said"])
    assert [(item.item_id, item.output) for item in found.items] == [("7", "สวัสดี")]
    assert found.ignored_columns == ["Mood", "accuracy"]
    (score,) = client.read_scores("replies", "scores.csv", table, judge="other")
    (review,) = client.read_reviews("replies", "labels.csv", table, reviewer="first")
    assert (score.judge, score.score, review.reviewer, review.score, review.blind) == ("other", 4, "first", 4, False)
    assert client.grades("replies") == []
    with pytest.raises(BadInput, match="FIELD=COLUMN"):
        client.read_items("replies.csv", table, columns=["Bot said"])


def test_the_report_comes_as_html_and_as_markdown(client):
    assert client.report_document("replies", "html").lstrip().startswith("<!doctype html>")
    assert client.report_document("replies", "md").startswith("# Can we trust the judge on replies?")


def test_the_stamp_follows_reviews_rounds_and_versions_but_not_every_grade(client):
    review = {"item_id": "first", "criterion": "polite", "score": True}
    stamps = [client.report_stamp("replies")]
    for change in (
        lambda: client.grade("replies", "Hello", item_id="first"),
        lambda: client.open_round("replies", name="week"),
        lambda: client.add_reviews("replies", [review]),
        lambda: client.close_round("replies", "week"),
        lambda: client.put_rubric(RUBRIC.changed(description="Replies")),
    ):
        change()
        stamps.append(client.report_stamp("replies"))
    assert len(set(stamps)) == len(stamps)
    client.grade("replies", "Hello again")
    assert client.report_stamp("replies") == stamps[-1]


def test_only_the_embedded_judge_comes_with_a_notice(client, monkeypatch):
    from judge import local

    assert client.judges().model_dump() == {"models": [JUDGE], "notice": None}
    monkeypatch.delenv("JUDGE_MODELS")
    with local.Client() as unconfigured:
        assert "starter judge" in unconfigured.judges().notice


def test_a_reviewer_reaches_neither_the_report_nor_the_judge(client_with):
    reviewer = client_with("reviewer")
    with pytest.raises(Forbidden):
        reviewer.report_document("replies", "html")
    with pytest.raises(Forbidden):
        reviewer.try_draft(RUBRIC, Item(output="Hello"))
