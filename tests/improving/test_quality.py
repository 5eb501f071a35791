import json

import pytest

from judge.core.errors import BadInput, NotFound
from tests.support.improving import NAME


def test_outcomes_count_once_in_the_week_of_their_item(team, client_with):
    team.produce(2, occurred_at="2024-12-23T12:00")
    sunday = team.produce(4, occurred_at="2025-01-05T23:59")
    team.produce(5, occurred_at="2025-01-06T00:00")
    caller, downvote = client_with("caller"), {"item_id": sunday[0], "signal": "downvote"}
    caller.add_outcomes(NAME, [downvote, downvote])
    caller.add_outcomes(NAME, [downvote])
    with pytest.raises(BadInput, match="no item 'mistyped'"):
        caller.add_outcomes(NAME, [{"item_id": name, "signal": "drop_off"} for name in (sunday[1], "mistyped")])
    rates = [(rate.week, rate.signal, rate.count, rate.items) for rate in team.client.report(NAME).outcomes]
    assert rates == [("2025-W01", "downvote", 1, 4), ("2025-W02", "downvote", 0, 5)]


def test_two_prompts_are_compared_by_the_reviewers_standard_though_the_judge_guesses(team, run):
    new = team.produce(100, worths=(4, 5), tags={"prompt": "new"})
    old = team.produce(100, worths=(2, 3, 4), tags={"prompt": "old"})
    team.review(draw.item_id for draw in team.client.open_round(NAME, size=60, seed=0).items)
    truth = (sum(map(team.worth.get, new)) - sum(map(team.worth.get, old))) / 100

    printed = run("difference", "prompt:new", "prompt:old", "--by", "tag", "-r", NAME, "--json").stdout
    mean = json.loads(printed)["good"]["mean"]
    assert 0 < mean["low"] < truth < mean["high"]
    with pytest.raises(NotFound, match="Known: prompt:new, prompt:old"):
        team.client.compare_quality(NAME, "new", "prompt:old", by="tag")


def test_half_the_margin_takes_about_four_times_the_reviews(team):
    team.produce(500)
    assert team.client.reviews_needed(NAME, 0.1)["good"].more_reviews is None
    team.review(draw.item_id for draw in team.client.open_round(NAME, size=30, seed=0).items)
    wide, narrow = (team.client.reviews_needed(NAME, margin)["good"].more_reviews + 30 for margin in (0.1, 0.05))
    assert wide > 30
    assert narrow == pytest.approx(4 * wide, abs=4)
