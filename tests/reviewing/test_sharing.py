from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from judge.core.base import now
from judge.core.errors import BadInput
from judge.core.rubric import Rubric
from judge.service.reviewing import sharing
from tests.support.reviewing import BAD, GOOD, ids, round_of, work
from tests.support.workspace import RUBRIC

PAIRS = Rubric(name="replies", compare=True, criteria={"better": {"question": "Which is better?"}})


def order(round_):
    return [draw.item_id for draw in round_.items]


def test_one_reviewer_gets_every_item_once_in_the_rounds_order(client, client_with):
    round_ = round_of(client, 7)
    assert ids(work(client_with("reviewer"), round_)) == order(round_)
    assert {(each.round_id, each.blind, each.seconds) for each in client.reviews("replies")} == {(round_.id, True, 12)}
    progress = client.round_progress("replies", round_.name)
    assert (progress.reviewed, progress.seconds_per_item, progress.minutes_left) == (7, 12, 0)


def test_reviewers_at_once_share_the_round_and_every_fifth_item_is_reviewed_twice(client, client_with):
    round_ = round_of(client, 15)
    team = [client_with("reviewer", name) for name in ("first", "second", "third")]
    with ThreadPoolExecutor() as pool:
        shares = list(pool.map(lambda reviewer: ids(work(reviewer, round_)), team))
    assert all(len(share) == len(set(share)) for share in shares)
    assert Counter(each for share in shares for each in share) == Counter(order(round_) + order(round_)[::5])


def test_asking_again_gives_the_same_task_and_answering_twice_stores_once(client, client_with):
    round_ = round_of(client, 3)
    laptop, tablet = client_with("reviewer"), client_with("reviewer")
    task = laptop.next_task("replies", round_.id).task
    assert tablet.next_task("replies", round_.id).task.id == task.id
    for device in (laptop, tablet):
        device.answer_task(task.id, GOOD, critique="Fine")
    assert len(client.reviews("replies")) == 2
    assert tablet.next_task("replies", round_.id).task.previous == task.id


def test_an_answer_can_be_changed_but_not_left_half_done_or_off_the_scale(client, client_with):
    round_, reviewer = round_of(client, 2), client_with("reviewer")
    [task] = work(reviewer, round_, at_most=1)
    for wrong in ({"polite": {"score": False}}, BAD | {"accuracy": {"score": 9}}):
        with pytest.raises(BadInput):
            reviewer.answer_task(task.id, wrong)
    assert reviewer.task(task.id).answers["polite"].score is True
    reviewer.answer_task(task.id, BAD, seconds=3)
    last = client.reviews("replies")[-2:]
    assert [(each.score, each.round_id, each.seconds) for each in last] == [(1, round_.id, 15), (False, round_.id, 15)]


def test_an_item_put_off_comes_back_last(client, client_with):
    round_, reviewer = round_of(client, 3), client_with("reviewer")
    reviewer.postpone_task(reviewer.next_task("replies", round_.id).task.id)
    assert ids(work(reviewer, round_)) == order(round_)[1:] + order(round_)[:1]


def test_an_abandoned_item_returns_to_the_pool_and_a_late_answer_is_still_kept(client, client_with, monkeypatch):
    round_, away, present = round_of(client, 3), client_with("reviewer", "away"), client_with("reviewer", "present")
    work(away, round_, at_most=1)
    held = away.next_task("replies", round_.id).task
    assert order(round_)[1] not in ids(work(present, round_))
    monkeypatch.setattr(sharing, "now", lambda: now() + timedelta(minutes=31))
    assert ids(work(present, round_)) == [order(round_)[1]]
    away.answer_task(held.id, BAD)
    assert client.round_progress("replies", round_.id).reviewed_twice == 2


def test_an_item_that_one_could_not_judge_is_offered_to_one_more(client, client_with):
    round_ = round_of(client, 4)
    skips = {"accuracy": {"skipped": "rubric_unclear"}, "polite": {"score": True}}
    assert [len(work(client_with("reviewer", name), round_, skips)) for name in "abcd"] == [4, 4, 1, 0]
    assert client.round_progress("replies", round_.id).unclear == {"accuracy": 9}


def test_routing_by_tag_keeps_some_overlap(client, client_with):
    round_ = round_of(client, 20, tags=lambda number: ["billing" if number % 2 else "legal"])
    billing, legal = (client_with("reviewer", tag, tags=[tag]) for tag in ("billing", "legal"))
    of_billing, of_legal = set(ids(work(billing, round_))), set(ids(work(legal, round_)))
    overlap = set(order(round_)[::5])
    assert of_billing == {f"SECRET-{number}" for number in range(1, 20, 2)} | overlap
    assert of_legal == {f"SECRET-{number}" for number in range(0, 20, 2)} | overlap


def test_nobody_gets_a_language_they_do_not_read_and_the_owner_is_told(client, client_with):
    round_ = round_of(client, 10, language=lambda number: "th" if number < 4 else "en")
    assert set(ids(work(client_with("reviewer", languages=["th"]), round_))) == {f"SECRET-{n}" for n in range(4)}
    assert client.round_progress("replies", round_.id).unrouted == 6


def test_items_wait_three_days_for_their_specialist(client, client_with, monkeypatch):
    round_, anyone = round_of(client, 5, tags=["legal"]), client_with("reviewer", "anyone")
    client_with("reviewer", "lawyer", tags=["legal"])
    assert len(work(anyone, round_)) == 1
    monkeypatch.setattr(sharing, "now", lambda: now() + timedelta(days=4))
    assert len(work(anyone, round_)) == 4


def test_items_without_text_are_counted_but_not_handed_out(client, client_with):
    round_ = round_of(client, 4, output=lambda number: None if number else "Reply 0")
    assert ids(work(client_with("reviewer"), round_)) == ["SECRET-0"]
    assert client.round_progress("replies", round_.id).without_text == 3


def test_a_round_keeps_its_questions_when_the_rubric_changes(client, client_with):
    round_ = round_of(client, 2)
    client.put_rubric(RUBRIC.changed(criteria={"new": {"question": "Is it new?"}}))
    assert len(work(client_with("reviewer"), round_)) == 2
    assert client.round_progress("replies", round_.id).reviewed == 2


def test_a_closed_round_hands_out_nothing(client, client_with):
    round_, reviewer = round_of(client, 3), client_with("reviewer")
    work(reviewer, round_, at_most=1)
    client.close_round("replies", round_.id)
    assert [(each.done, each.left, each.closed) for each in reviewer.assignments()] == [(1, 0, True)]


def test_a_critique_of_a_swapped_pair_is_quoted_with_a_warning(client, client_with, monkeypatch):
    monkeypatch.setattr("judge.service.reviewing.tasks.secrets.choice", lambda _: True)
    round_, reviewer = round_of(client, 1, PAIRS, output_b="The other"), client_with("reviewer")
    task = reviewer.next_task("replies", round_.id).task
    assert reviewer.answer_task(task.id, {"better": {"score": "a"}}, critique="B is rude").critique == "B is rude"
    [answer] = client.report("replies").criteria["better"].disagreements[0].answers
    assert (answer.score, answer.critique) == ("b", "(Written with A and B the other way round.) B is rude")


def test_pairs_are_shown_in_a_random_order_that_is_recorded(client, client_with):
    round_, reviewer = round_of(client, 24, PAIRS, output_b="The other"), client_with("reviewer")
    tasks = work(reviewer, round_, {"better": {"score": "a"}})
    stored = client.reviews("replies")
    assert {review.swapped for review in stored} == {True, False}
    for task, review in zip(tasks, stored, strict=True):
        assert review.swapped == (task.item.output == "The other") == (review.score == "b")
        assert task.answers["better"].score == "a"
    disputed = reviewer.reveal("replies", round_.id).disputed
    assert len(disputed) == sum(review.swapped for review in stored)
    assert {(each.differences[0].yours, each.differences[0].judge) for each in disputed} == {("a", "b")}
