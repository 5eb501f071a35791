import asyncio
import random

import pytest

from judge import local
from judge.client.calls import wait_for
from judge.core.errors import BadInput, Conflict, Forbidden, NotFound
from judge.core.run import Run
from tests.support.provider import fault, verdict
from tests.support.runs import eventually, numbered, refusing
from tests.support.workspace import JUDGE, RUBRIC

A_CENT_A_CALL = {JUDGE: {"usd_per_million_input": 0, "usd_per_million_output": 400}}


def post(client, url, body):
    return wait_for(client.http.call("POST", url, Run, body))


def test_a_posted_run_ends_as_done_with_its_grades_in_item_order(client, provider):
    items = [*numbered(70), {"item_id": "last", "output": "[bad]"}]
    run = client.follow_run(post(client, "/v1/runs", {"rubric": "replies", "items": items}).id)
    assert (run.status, run.total, run.graded, run.errors) == ("done", 71, 71, 0)
    grades = client.run_grades(run.id)
    assert [grade.item_id for grade in grades] == [item["item_id"] for item in items]
    assert [grade.passed for grade in grades] == [True] * 70 + [False]
    assert run.spent_usd == pytest.approx(sum(grade.cost_usd for grade in grades))
    assert len(provider.calls) == 71
    assert client.runs() == [run]


def test_repeats_are_neither_paid_for_nor_counted_twice(client, provider):
    twice = [{"item_id": "a", "output": "Same"}] * 2 + [{"item_id": "b", "output": "Same"}]
    assert [grade.item_id for grade in client.grade_many("replies", twice)] == ["a", "a", "b"]
    again = client.grade_many("replies", twice)
    assert [(grade.cached, grade.cost_usd, grade.attempts) for grade in again] == [(True, 0, [])] * 3
    assert (len(provider.calls), len(client.grades("replies")), client.runs()[0].spent_usd) == (1, 2, 0)


def test_an_empty_run_is_done_at_once_and_an_unknown_one_is_not_found(client):
    assert client.grade_many("replies", []) == []
    with pytest.raises(NotFound):
        client.run("nothing")


def test_with_a_fifth_of_calls_failing_a_second_run_pays_only_for_the_rest(client, provider, monkeypatch):
    monkeypatch.setattr("judge.llm.model.FIRST_BACKOFF", 0)
    chance, items = random.Random(0), numbered(1000)
    provider.respond = lambda call: fault(500) if chance.random() < 0.2 else verdict(call)
    grades = client.grade_many("replies", items)
    failed = {item["output"] for item, grade in zip(items, grades, strict=True) if grade.error}
    assert len(failed) <= 10
    provider.respond, provider.calls = verdict, []
    assert not any(grade.error for grade in client.grade_many("replies", items))
    assert sorted(call.field("output") for call in provider.calls) == sorted(failed)


def test_retrying_errors_grades_only_those(client, provider):
    provider.respond = refusing(lambda output: output.endswith("3"))
    run = client.follow_run(client.start_run("replies", numbered(40)).id)
    assert (run.status, run.graded, run.errors) == ("done", 36, 4)
    provider.respond, provider.calls = verdict, []
    client.resume_run(run.id, retry_errors=True)
    run = client.follow_run(run.id)
    assert (run.status, run.graded, run.errors, len(provider.calls)) == ("done", 40, 0, 4)
    assert all(grade.passed for grade in client.run_grades(run.id))


def test_a_run_keeps_the_version_it_began_with(client):
    run = client.start_run("replies", numbered(2), start=False)
    client.put_rubric(RUBRIC.model_validate(RUBRIC.model_dump() | {"criteria": {"kind": {"question": "Kind?"}}}))
    client.follow_run(client.resume_run(run.id).id)
    assert {grade.rubric_version for grade in client.run_grades(run.id)} == {RUBRIC.version}


def test_a_piece_sent_twice_is_added_once_and_a_started_run_takes_no_more(client, provider):
    run = client.start_run("replies", numbered(2), start=False)
    url, piece = f"/v1/runs/{run.id}/items", {"items": numbered(3, "More"), "offset": 2}
    assert [post(client, url, piece).total for _ in range(2)] == [5, 5]
    with pytest.raises(Conflict, match="offset"):
        post(client, url, piece | {"offset": 1})
    assert provider.calls == []
    client.follow_run(client.resume_run(run.id).id)
    with pytest.raises(Conflict, match="no more items"):
        post(client, url, {"items": numbered(1)})


def test_an_item_that_does_not_fit_or_an_unknown_judge_refuses_the_run(client, provider):
    with pytest.raises(BadInput, match=r"Item 3: .*output_b"):
        client.start_run("replies", [*numbered(2), {"output": "a", "output_b": "b"}])
    with pytest.raises(BadInput, match="not a configured judge"):
        client.start_run("replies", numbered(2), judge="openai/other")
    assert (client.runs(), provider.calls) == ([], [])


def test_a_cancelled_run_keeps_what_was_paid_for_and_resumes(client, provider):
    provider.delay = 0.05
    with local.Client(concurrency=2) as slow:
        run = slow.start_run("replies", numbered(100))
        eventually(lambda: provider.calls)
        slow.cancel_run(run.id)
    run = client.run(run.id)
    assert run.status == "cancelled"
    assert run.graded == len(provider.calls) < 100
    provider.delay = 0
    assert client.follow_run(client.resume_run(run.id).id).graded == len(provider.calls) == 100


def test_a_run_stops_with_its_local_client_and_no_other_picks_it_up(client, provider):
    provider.delay = 0.05
    with local.Client(concurrency=2) as leaving:
        run = leaving.start_run("replies", numbered(100))
        eventually(lambda: provider.calls)
    paid = len(provider.calls)
    client.grade_many("replies", numbered(5, "Other"))
    run = client.run(run.id)
    assert (run.status, run.reason.code, run.graded) == ("paused", "interrupted", paid)
    assert len(provider.calls) == paid + 5


def test_a_single_grade_and_a_small_run_do_not_wait_for_a_large_run(client, provider):
    provider.delay = 0.05
    with local.Client(concurrency=2) as busy:
        busy.start_run("replies", numbered(300))
        eventually(lambda: provider.calls)
        assert busy.grade("replies", "Urgent").passed
        assert len(busy.grade_many("replies", numbered(2, "Small"))) == 2
    last = max(at for at, call in enumerate(provider.calls) if not call.field("output").startswith("Reply"))
    assert last < 90


def test_the_cap_pauses_a_run_until_it_is_raised(client, provider):
    with local.Client(concurrency=2, model=A_CENT_A_CALL) as capped, pytest.raises(Conflict, match="spending cap"):
        capped.grade_many("replies", numbered(60), max_usd=0.1)
    with local.Client(model=A_CENT_A_CALL) as capped:
        [run] = capped.runs()
        each = run.spent_usd / len(provider.calls)
        assert (run.status, run.graded) == ("paused", len(provider.calls))
        assert 0.1 <= run.spent_usd < 0.1 + 3 * each
        with pytest.raises(Conflict, match="higher cap"):
            capped.resume_run(run.id)
        assert capped.follow_run(capped.resume_run(run.id, max_usd=5).id).graded == len(provider.calls) == 60


def test_a_cap_that_is_reached_exactly_pauses_the_run(client):
    with local.Client(concurrency=1, model=A_CENT_A_CALL) as capped:
        capped.http.transport._workspace.runs.slots = asyncio.Semaphore(1)
        run = capped.follow_run(capped.start_run("replies", numbered(20), max_usd=0.1).id)
    assert (run.status, run.graded, run.spent_usd) == ("paused", 10, 0.1)


def test_a_cap_on_a_model_with_no_price_is_refused(client, provider):
    with local.Client(models=["openai/private"]) as unpriced, pytest.raises(BadInput, match="usd_per_million_input"):
        unpriced.start_run("replies", numbered(3), max_usd=1)
    assert provider.calls == []


def test_a_fallback_with_no_price_pauses_a_capped_run(client, provider):
    provider.respond = lambda call: verdict(call) if call.model == "private" else fault(401)
    with local.Client(models=[JUDGE, "openai/private"], concurrency=1) as falling:
        run = falling.follow_run(falling.start_run("replies", numbered(30), max_usd=1).id)
    assert (run.status, run.reason.code) == ("paused", "unpriced_model")
    assert 0 < run.unpriced <= 2


def test_an_estimate_calls_no_model_and_is_near_the_cost(client, provider):
    estimate = client.estimate_run("replies", numbered(1001))
    assert (estimate.calls, provider.calls, client.runs()) == (1001, [], [])
    assert 0.5 < estimate.usd / 1001 / client.grade("replies", "Reply 1").cost_usd < 5


def test_regrading_takes_the_labelled_items_under_the_active_version(client, client_with):
    client.grade_many("replies", numbered(4))
    with pytest.raises(Conflict, match="nothing to grade"):
        client.regrade("replies")
    client.add_reviews("replies", [{"item_id": "item-2", "reviewer": "expert", "criterion": "polite", "score": True}])
    changed = RUBRIC.model_validate(RUBRIC.model_dump() | {"criteria": {"polite": {"question": "Is it polite?"}}})
    client.put_rubric(changed)
    [grade] = client.run_grades(client.follow_run(client.regrade("replies").id).id)
    assert (grade.item_id, grade.rubric_version) == ("item-2", changed.version)
    assert grade.criteria["polite"].person is True
    with pytest.raises(Forbidden):
        client_with("caller").regrade("replies")
