import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from judge.stats.sampling import chances, line_up, systematic_sample


def zeros(count):
    return np.zeros(count, dtype=int)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(count=st.integers(1, 80), size=st.integers(1, 90), seed=st.integers(0, 1000))
def test_a_sample_has_its_size_no_repeats_and_a_chance_for_every_item(count, size, seed):
    rng = np.random.default_rng(seed)
    languages = rng.geometric(0.6, count)
    probabilities = chances(rng.random((count, 2)) ** 8, languages, size)
    rows = systematic_sample(probabilities, line_up(rng.random((count, 2)), languages, zeros(count), rng), rng)
    assert len(set(rows)) == len(rows) == min(size, count)
    assert 0 < probabilities.min() <= probabilities.max() <= 1
    assert probabilities.sum() == pytest.approx(len(rows))


def test_items_are_drawn_as_often_as_their_recorded_chance_says():
    rng = np.random.default_rng(0)
    probabilities = chances(rng.random((30, 1)) ** 4, np.repeat([0, 1], [27, 3]), 12)
    drawn = np.concatenate([systematic_sample(probabilities, np.arange(30), rng) for _ in range(3000)])
    assert np.bincount(drawn) / 3000 == pytest.approx(probabilities, abs=0.03)


def test_chances_follow_the_spread_but_a_sure_forecast_is_still_checked():
    probabilities = chances(np.repeat([0.04, 0.16, 0.0], 100)[:, None], zeros(300), 30)
    assert probabilities[100] == pytest.approx(2 * probabilities[0])
    assert probabilities[200] > 0.35 * 30 / 300


def test_a_small_language_gets_more_than_its_share():
    languages = np.repeat([0, 1], [970, 30])
    assert 4 < chances(np.ones((1000, 1)), languages, 50)[languages == 1].sum() <= 5


def test_many_small_languages_do_not_crowd_out_the_main_one():
    languages = np.concatenate([zeros(800), np.arange(200) // 10 + 1])
    assert chances(np.ones((1000, 1)), languages, 50)[:800].sum() > 30


def test_every_language_and_producer_gets_its_due_to_within_one_draw():
    rng = np.random.default_rng(0)
    languages, producers = rng.integers(3, size=600), rng.integers(4, size=600)
    order = line_up(rng.random((600, 2)), languages, producers, rng)
    for _ in range(20):
        rows = systematic_sample(np.full(600, 0.1), order, rng)
        for cells in (languages, languages * 4 + producers):
            assert np.abs(np.bincount(cells[rows]) - np.bincount(cells) / 10).max() < 1
