import re

import pytest

from judge.client.calls import wait_for
from judge.core.errors import BadInput, Conflict, Forbidden, NotFound, Unauthorized
from tests.support.reviewing import BAD, GOOD, ids, round_of, stock, work
from tests.support.workspace import RUBRIC

OPEN_TO_REVIEWERS = {
    "GET /v1/health",
    "GET /v1/me",
    "GET /v1/assignments",
    "GET /v1/tasks/{task_id}",
    "PUT /v1/tasks/{task_id}/answers",
    "POST /v1/tasks/{task_id}/later",
    "POST /v1/rubrics/{name}/tasks",
    "POST /v1/rubrics/{name}/reviews",
    "POST /v1/rubrics/{name}/rounds/{round_id}/reveal",
}


def test_a_reviewers_key_is_refused_by_every_other_call(client, client_with):
    reviewer, admitted = client_with("reviewer"), set()
    for path, methods in client.http.transport.app.openapi()["paths"].items():
        for method in map(str.upper, methods):
            answer = wait_for(reviewer.http._client.request(method, re.sub(r"{\w+}", "replies", path), json={}))
            if answer.status_code not in (401, 403):
                admitted.add(f"{method} {path}")
    assert admitted == OPEN_TO_REVIEWERS


def test_nothing_sent_before_finishing_depends_on_the_judge_or_a_peer(client, client_with):
    guided = RUBRIC.model_dump(exclude_defaults=True)["criteria"]
    guided["polite"]["guidance"] = "SECRET guidance"
    round_ = round_of(client, 2, RUBRIC.changed(criteria=guided))
    peer, reviewer = client_with("reviewer", "SECRET peer"), client_with("reviewer")
    peer.answer_task(peer.next_task("replies", round_.id).task.id, BAD, critique="SECRET critique")

    turn = wait_for(reviewer.http.send("POST", "/v1/rubrics/replies/tasks", b'{"round_id": "%s"}' % round_.id.encode()))
    task = turn.json()["task"]
    assert task["item"]["output"] == round_.items[0].item_id.replace("SECRET-", "Reply ")
    assert task["answers"] == {}
    sent = turn.text + wait_for(reviewer.http.send("GET", "/v1/assignments")).text
    assert not re.search("SECRET|score|probability|pass_at|" + round_.items[0].content_hash, sent)
    with pytest.raises(Conflict, match="Finish your part"):
        reviewer.reveal("replies", round_.id)


@pytest.mark.parametrize("wrong", [{"score": 9}, {"skipped": "not_applicable"}])
def test_a_refused_answer_does_not_name_the_item(client, client_with, wrong):
    round_, reviewer = round_of(client, 1), client_with("reviewer")
    with pytest.raises(BadInput, match="accuracy") as refused:
        reviewer.answer_task(reviewer.next_task("replies", round_.id).task.id, GOOD | {"accuracy": wrong})
    assert "SECRET" not in str(refused.value)


def test_a_new_link_under_the_same_name_is_not_blind_again(client, client_with):
    round_, lost = round_of(client, 1), client_with("reviewer")
    [task] = work(lost, round_)
    lost.reveal("replies", round_.id)
    client.revoke_key(lost.me().id)
    client_with("reviewer").answer_task(task.id, BAD)
    assert [each.blind for each in client.reviews("replies")] == [True, True, False, False]


def test_a_task_belongs_to_its_reviewer_and_a_revoked_key_stops_at_once(client, client_with):
    round_, reviewer, other = round_of(client, 2), client_with("reviewer", "one"), client_with("reviewer", "other")
    [task] = work(reviewer, round_, at_most=1)
    for attempt in (other.task, other.postpone_task, lambda task_id: other.answer_task(task_id, BAD)):
        with pytest.raises(NotFound):
            attempt(task.id)
    client.revoke_key(reviewer.me().id)
    with pytest.raises(Unauthorized):
        reviewer.task(task.id)


def test_a_reviewer_may_post_answers_only_for_an_open_rounds_items(client, client_with):
    stock(client, 3)
    round_, reviewer = client.open_round("replies", size=1), client_with("reviewer")
    drawn, answer = round_.items[0].item_id, {"criterion": "polite", "score": False}
    for item_id in {"SECRET-0", "SECRET-1", "unknown"} - {drawn}:
        with pytest.raises(Forbidden, match="in no open round"):
            reviewer.add_reviews("replies", [answer | {"item_id": drawn}, answer | {"item_id": item_id}])
    reviewer.add_reviews("replies", [answer | {"item_id": drawn}])
    assert [each.round_id for each in client.reviews("replies")] == [round_.id]


def test_changes_after_the_reveal_are_kept_but_left_out_of_agreement(client, client_with):
    round_ = round_of(client, 6, scores=lambda number: {"accuracy": 1 + number % 5, "polite": True})
    reviewer = client_with("reviewer")
    tasks = work(reviewer, round_)
    before = client.report("replies", round=round_.id).criteria["accuracy"].agreement
    shown = reviewer.reveal("replies", round_.id)
    assert (shown.compared, len(shown.disputed)) == (12, 5)
    assert shown.disputed[0].differences[0].reason == "SECRET reason"

    reviewer.answer_task(tasks[0].id, BAD, critique="The judge is right")
    reviewer.add_reviews("replies", [{"item_id": ids(tasks)[1], "criterion": "accuracy", "score": 2}])
    later = client.reviews("replies")[12:]
    assert [(each.blind, each.round_id) for each in later] == [(False, None)] * 3
    assert client.report("replies", round=round_.id).criteria["accuracy"].agreement == before
    assert reviewer.task(tasks[0].id).critique == "The judge is right"


def test_a_revealed_item_is_not_handed_to_that_reviewer_again(client, client_with):
    round_, reviewer = round_of(client, 1), client_with("reviewer")
    work(reviewer, round_)
    reviewer.reveal("replies", round_.id)
    client.close_round("replies", round_.id)
    client.put_rubric(RUBRIC.changed(criteria={"new": {"question": "Is it new?"}}))
    client.flag("replies", "SECRET-0")
    assert reviewer.next_task("replies").task is None
    assert client_with("reviewer", "other").next_task("replies").task.item.output == "Reply 0"


def test_the_reveal_puts_reviewers_own_disagreement_first(client, client_with):
    round_, first, second = round_of(client, 3), client_with("reviewer", "first"), client_with("reviewer", "second")
    work(first, round_, BAD)
    work(second, round_, GOOD)
    shown = first.reveal("replies", round_.id).disputed
    assert [(each.differences[0].reviewers_differ, each.differences[0].others) for each in shown] == [
        (True, [5]),
        (False, []),
        (False, []),
    ]


def test_an_owner_settles_a_conflict_without_changing_the_round(client, client_with):
    round_ = round_of(client, 1)
    work(client_with("reviewer", "first"), round_, GOOD)
    work(client_with("reviewer", "second"), round_, {"accuracy": {"score": 4}, "polite": {"score": False}})
    [conflict] = client.conflicts("replies")
    assert (conflict.criterion, conflict.item.output, conflict.standing) == ("polite", "Reply 0", None)
    before = client.report("replies", round=round_.id).criteria["polite"]
    client.settle("replies", conflict.item_id, "polite", False, critique="Curt")
    assert client.conflicts("replies") == []
    assert [(grade.passed, grade.decided_by) for grade in client.grades("replies")] == [(False, "person")]
    assert client.report("replies", round=round_.id).criteria["polite"].agreement == before.agreement
