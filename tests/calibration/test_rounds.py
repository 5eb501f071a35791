from dataclasses import replace

import numpy as np
import pytest

from judge.calibration.fit import fit
from judge.core.errors import BadInput, Problem
from judge.core.round import Round
from tests.support.rounds import open_round
from tests.support.simulated import JUDGE, ORDINAL, simulate

FRAME = simulate(count=300)


def with_grade(seen, **changes):
    return replace(seen, grade=seen.grade.model_copy(update=changes))


def test_the_seed_alone_decides_the_draw():
    assert open_round(ORDINAL, FRAME, seed=1) == open_round(ORDINAL, FRAME[::-1], seed=1)
    assert open_round(ORDINAL, FRAME, seed=1).items != open_round(ORDINAL, FRAME, seed=-1).items


def test_a_round_survives_being_stored_as_json():
    drawn = open_round(ORDINAL, FRAME)
    assert Round.model_validate_json(drawn.model_dump_json()) == drawn


@pytest.mark.parametrize("count", [1, 50])
def test_a_round_as_large_as_its_population_is_a_census(count):
    assert [draw.probability for draw in open_round(ORDINAL, FRAME[:count]).items] == [1] * count


def test_probabilities_allow_for_a_frame_that_is_a_sample():
    drawn = open_round(ORDINAL, FRAME, population=30_000)
    assert sum(1 / draw.probability for draw in drawn.items) == pytest.approx(30_000)


def test_an_empty_round_is_refused():
    with pytest.raises(BadInput, match="at least 1"):
        open_round(ORDINAL, FRAME, size=0)


def test_items_without_a_usable_grade_and_those_of_other_judges_are_drawn_too():
    odd = [
        *(replace(seen, grade=None) for seen in FRAME[:50]),
        *(with_grade(seen, criteria={}, error=Problem(code="timeout", message="Slow.")) for seen in FRAME[50:100]),
        *(with_grade(seen, judge="another") for seen in FRAME[100:150]),
    ]
    calibrations = {JUDGE: fit(ORDINAL, JUDGE, simulate(seed=1, bias=0.8))}
    drawn = {draw.item_id for draw in open_round(ORDINAL, odd + FRAME[150:], calibrations=calibrations).items}
    for start in (0, 50, 100):
        assert sum(seen.item.item_id in drawn for seen in odd[start : start + 50]) >= 5


def test_the_language_in_which_the_judge_is_random_gets_more_reviews():
    def two_languages(seed):
        return simulate(seed=seed, quality=0.97, bias=0.8) + simulate(seed=seed, quality=0, language="th")

    drawn = open_round(ORDINAL, two_languages(2), calibrations={JUDGE: fit(ORDINAL, JUDGE, two_languages(1))})
    assert 30 <= sum(draw.item_id.startswith("th") for draw in drawn.items) <= 42


def test_the_review_order_says_nothing_of_the_judges_score():
    orders = [open_round(ORDINAL, FRAME, seed=seed).design.forecasts["quality"]["mean"].drawn for seed in range(10)]
    assert np.mean([abs(np.corrcoef(order, range(50))[0, 1]) for order in orders]) < 0.2
