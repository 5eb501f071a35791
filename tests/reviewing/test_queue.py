import pytest

from judge.core.errors import BadInput, Conflict
from judge.service.reviewing import queue
from judge.store import queue as stored_queue
from tests.support.reviewing import BAD, GOOD, ids, round_of, stock, work
from tests.support.workspace import RUBRIC


def split_panel_on(client, item_id):
    scores = {"accuracy": 1, "polite": False}
    rows = [{"item_id": item_id, "judge": "other", "criterion": name, "score": score} for name, score in scores.items()]
    client.import_scores("replies", rows)


def test_a_verdict_in_the_queue_becomes_the_items_verdict(client, client_with):
    stock(client, 4)
    split_panel_on(client, "SECRET-1")
    caller, reviewer = client_with("caller"), client_with("reviewer")
    caller.flag("replies", "SECRET-2", note="SECRET downvote")
    assert "SECRET" not in reviewer.next_task("replies").model_dump_json()

    assert ids(work(reviewer, answers=BAD)) == ["SECRET-2", "SECRET-1"]
    failed = {grade.item_id: grade.decided_by for grade in caller.grades("replies", passed=False)}
    assert failed == {"SECRET-1": "person", "SECRET-2": "person"}
    assert {review.round_id for review in client.reviews("replies")} == {None}
    assert [(each.note, each.answered) for each in caller.flags("replies")] == [("SECRET downvote", True)]
    assert work(client_with("reviewer", "other")) == []


def test_two_reviewers_are_not_handed_the_same_item(client, client_with):
    stock(client, 2, RUBRIC.changed(min_agreement=0.9))
    tasks = [client_with("reviewer", name).next_task("replies").task for name in "abc"]
    assert (sorted(ids(tasks[:2])), tasks[2]) == (["SECRET-0", "SECRET-1"], None)


def test_an_item_in_an_open_round_is_left_to_the_round(client, client_with):
    round_, reviewer = round_of(client, 2), client_with("reviewer")
    for draw in round_.items:
        client.flag("replies", draw.item_id)
    assert [each.left for each in reviewer.assignments(queues=True)] == [0]
    work(reviewer, round_, at_most=1)
    client.close_round("replies", round_.id)
    assert ids(work(client_with("reviewer", "other"))) == [round_.items[1].item_id]


def test_a_queue_answer_stays_out_of_a_round_drawn_meanwhile(client, client_with):
    stock(client, 1)
    client.flag("replies", "SECRET-0")
    reviewer = client_with("reviewer")
    task = reviewer.next_task("replies").task
    round_ = client.open_round("replies")
    reviewer.answer_task(task.id, GOOD)
    assert client.round_progress("replies", round_.id).reviewed == 0
    assert len(work(reviewer, round_)) == 1
    assert client.round_progress("replies", round_.id).reviewed == 1


def test_a_round_asks_afresh_about_an_item_answered_in_the_queue(client, client_with):
    stock(client, 1)
    client.flag("replies", "SECRET-0")
    reviewer = client_with("reviewer")
    work(reviewer)
    round_ = client.open_round("replies")
    # Shown as answered already, it would be left unchanged, never be sent, and come back for ever.
    task = reviewer.next_task("replies", round_.id).task
    assert task.answers == {}
    assert reviewer.answer_task(task.id, GOOD, seconds=5).answers["accuracy"].score == 5
    progress = client.round_progress("replies", round_.id)
    assert (progress.reviewed, progress.seconds_per_item) == (1, 5)


def test_the_queue_follows_new_grades_and_imported_labels(client, client_with):
    stock(client, 3)
    reviewer = client_with("reviewer")
    assert reviewer.assignments(queues=True)[0].left == 0
    split_panel_on(client, "SECRET-0")
    assert reviewer.assignments(queues=True)[0].left == 1
    client.add_reviews("replies", [{"item_id": "SECRET-0", "criterion": "polite", "score": False}])
    assert reviewer.assignments(queues=True)[0].left == 0


def test_a_calibration_that_earns_trust_shortens_the_queue(client, client_with):
    def scores(number):
        return {"accuracy": 5 if number % 2 else 1, "polite": bool(number % 2)}

    stock(client, 130, RUBRIC.changed(min_agreement=0.7), scores)
    labels = [(f"SECRET-{number}", *each) for number in range(120) for each in scores(number).items()]
    client.add_reviews("replies", [dict(zip(("item_id", "criterion", "score"), row, strict=True)) for row in labels])
    reviewer = client_with("reviewer")
    assert reviewer.assignments(queues=True)[0].left == 10
    client.calibrate("replies")
    assert reviewer.assignments(queues=True)[0].left == len(client.grades("replies", status="needs_review")) < 10


def test_one_request_sifts_only_so_far_and_the_next_goes_on(client, client_with, monkeypatch):
    monkeypatch.setattr(queue, "_MOST_SIFTED", 1)
    count = stored_queue.BLOCK + 20
    stock(client, count, RUBRIC.changed(min_agreement=0.9), output=lambda number: None if number else "Reply 0")
    reviewer = client_with("reviewer")
    first, second = reviewer.next_task("replies"), reviewer.next_task("replies")
    assert (first.task, first.assignment.more) == (None, True)
    assert (second.task.item.output, second.assignment.more) == ("Reply 0", False)


def test_only_an_item_that_can_be_read_can_be_flagged(client):
    stock(client, 1, output=None)
    with pytest.raises(Conflict, match="no text"):
        client.flag("replies", "SECRET-0")
    with pytest.raises(BadInput, match="no item"):
        client.flag("replies", "unknown")
