import pytest

from judge.core.errors import BadInput
from judge.service import importing
from tests.support.workspace import RUBRIC


def score(item_id, value, judge="j", criterion="accuracy", **fields):
    return {"item_id": item_id, "judge": judge, "criterion": criterion, "score": value, **fields}


def label(item_id, value, reviewer="a", criterion="accuracy", **fields):
    return {"item_id": item_id, "reviewer": reviewer, "criterion": criterion, "score": value, **fields}


def reviews_counted(client):
    return client.report("replies").criteria["accuracy"].labels.reviews


def test_one_score_off_the_scale_refuses_the_whole_import(client):
    with pytest.raises(BadInput, match="'2', accuracy: '9' is not on the scale"):
        client.import_scores("replies", [score("1", 4.5), score("2", 9)])
    assert client.grades("replies") == []


def test_judges_imported_one_after_another_form_a_panel(client):
    client.import_scores("replies", [score("1", 4, "first", probabilities={"4": 0.5, "5": 0.5})])
    client.import_scores("replies", [score("1", 5, "second")])
    [grade] = client.grades("replies")
    assert {name: each.expected for name, each in grade.criteria["accuracy"].members.items()} == {
        "first": 4.5,
        "second": 5,
    }
    client.add_reviews("replies", [label("1", 4)])
    assert client.report("replies", judge="first").criteria["accuracy"].agreement.exact.value == 1


def test_importing_twice_changes_nothing(client):
    client.import_scores("replies", [score("1", 4)])
    first = client.grades("replies")
    client.import_scores("replies", [score("1", 4)])
    assert client.grades("replies") == first


def test_what_is_stored_while_an_import_is_drafted_is_neither_held_up_nor_lost(client, monkeypatch):
    client.import_scores("replies", [score("known", 3, "first")])
    draft = importing._Import.draft

    def overtaken(self, session):
        drafts = list(draft(self, session))
        monkeypatch.setattr(importing._Import, "draft", draft)
        client.import_scores("replies", [score("known", 4, "second"), score("new", 4, "second")])
        client.grade("replies", "Its text", item_id="graded")
        return drafts

    monkeypatch.setattr(importing._Import, "draft", overtaken)
    client.import_scores("replies", [score(item_id, 5, "third") for item_id in ("known", "new", "graded")])
    known, new, graded = (client.grades("replies", item_id=item_id) for item_id in ("known", "new", "graded"))
    assert [grade.judge for grade in known + new] == ["panel(first, second, third)", "panel(second, third)"]
    assert (len(graded), len({grade.content_hash for grade in graded})) == (2, 1)


def test_rows_with_and_without_the_output_make_one_grade_and_an_ambiguous_row_stores_nothing(client):
    client.import_scores("replies", [score("1", True, criterion="polite"), score("1", 4, output="First")])
    [grade] = client.grades("replies")
    assert (grade.criteria["accuracy"].score, grade.criteria["polite"].score, grade.passed) == (4, True, True)
    with pytest.raises(BadInput, match="2 items"):
        client.import_scores("replies", [score("2", 4), score("1", 4, output="Second"), score("1", 2, "other")])
    assert client.grades("replies") == [grade]
    assert client.open_round("replies").population == 1


def test_a_bad_review_refuses_the_whole_list(client):
    client.import_scores("replies", [score("1", 4)])
    for bad, cause in [(label("1", 3.5), "scale"), (label("2", 3), "no item '2'"), (label("1", 3, criterion="x"), "x")]:
        with pytest.raises(BadInput, match=cause):
            client.add_reviews("replies", [label("1", 4), bad])
    assert client.reviews("replies") == []


def test_an_id_used_again_inherits_no_review_and_labels_must_say_which(client):
    first = client.grade("replies", "First", item_id="1")
    client.add_reviews("replies", [label("1", 1)])
    second = client.grade("replies", "Second", item_id="1")
    assert [(grade.passed, grade.decided_by) for grade in client.grades("replies")] == [
        (False, "person"),
        (True, "judge"),
    ]
    with pytest.raises(BadInput, match=f"{first.content_hash}"):
        client.add_reviews("replies", [label("1", 2)])
    assert client.add_reviews("replies", [label("1", 2, content_hash=second.content_hash)]).rows == 1


def test_labels_imported_without_text_stay_with_the_item_when_its_text_arrives(client):
    client.import_scores("replies", [score("1", 4)])
    client.add_reviews("replies", [label("1", 1)])
    assert client.grade("replies", "The text", item_id="1").decided_by == "person"


def test_a_reviewers_key_fixes_the_name(client, client_with):
    client.import_scores("replies", [score("1", 4)])
    client.open_round("replies")
    client_with("reviewer", "second opinion").add_reviews("replies", [label("1", 4, reviewer="owner")])
    assert [review.reviewer for review in client.reviews("replies")] == ["second opinion"]


def reworded(**accuracy):
    criteria = RUBRIC.model_dump()["criteria"]
    return RUBRIC.changed(criteria=criteria | {"accuracy": criteria["accuracy"] | accuracy})


def test_reviews_carry_over_until_the_wording_changes_and_then_on_confirmation(client):
    client.import_scores("replies", [score("1", 4)])
    client.add_reviews("replies", [label("1", 5)])
    client.put_rubric(reworded(guidance="Be strict."))
    assert reviews_counted(client) == 1
    client.put_rubric(reworded(question="Is it entirely right?"))
    assert reviews_counted(client) == 0
    client.confirm_carry_over("replies", "accuracy")
    assert reviews_counted(client) == 1

    client.put_rubric(reworded(levels={1: "Wrong", 3: "Right"}, pass_at=3))
    with pytest.raises(BadInput, match="scale"):
        client.confirm_carry_over("replies", "accuracy")
    assert reviews_counted(client) == 0
