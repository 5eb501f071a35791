from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from judge.stats.estimation import Known, finite_population_factor, pooled, sample_mean


def known(forecasts, rows, frame_error=0.0):
    return Known(forecasts[rows], forecasts.mean(), np.zeros((len(rows), 0)), np.zeros(0), frame_error)


@pytest.mark.parametrize("slope", [0.0, 0.4, 0.7])
def test_on_a_large_random_sample_it_agrees_with_ppi_py(slope):
    ppi = pytest.importorskip("ppi_py")
    rng = np.random.default_rng(0)
    forecasts = rng.random(20_000)
    values = (slope * forecasts + 0.3 * rng.random(20_000))[:1000]
    low, high = np.ravel(ppi.ppi_mean_ci(values, forecasts[:1000], forecasts[1000:], alpha=0.05))
    mean = sample_mean(values, np.ones(1000), known(forecasts, np.arange(1000), frame_error=1 / 20_000))
    # The two tune the forecast's slope in slightly different ways.
    assert mean.value == pytest.approx((low + high) / 2, abs=0.05 * (high - low))
    assert mean.interval() == pytest.approx((low, high), abs=0.05 * (high - low))


@pytest.mark.parametrize("passes", [0, 3, 100, 200])
def test_a_plain_rate_gets_wilsons_interval(passes):
    mean = sample_mean((np.arange(200) < passes).astype(float), np.ones(200))
    assert mean.interval() == pytest.approx(
        tuple(stats.binomtest(passes, 200).proportion_ci(method="wilson")), abs=1e-3
    )


@pytest.mark.parametrize(("bad", "missed"), [(0.07, 0.5), (0.5, 0.06)])
def test_intervals_cover_when_the_judge_is_right_but_for_a_few_bad_items(bad, missed):
    rng = np.random.default_rng(0)
    values = np.where(rng.random(3000) < bad, 0.0, 1.0)
    forecasts = np.where((values == 0) & (rng.random(3000) > missed), 0.1, 0.96)
    samples = [rng.choice(3000, 50) for _ in range(1000)]
    intervals = [sample_mean(values[rows], np.ones(50), known(forecasts, rows)).interval() for rows in samples]
    assert np.mean([low <= values.mean() <= high for low, high in intervals]) >= 0.935


def test_a_sample_without_one_of_the_judges_mistakes_allows_for_whole_ones():
    forecasts = np.where(np.arange(50) < 15, 0.0, 0.75)
    mean = sample_mean(forecasts, np.ones(50), known(forecasts, np.arange(50)))
    # One sample in ten would hold none of 4.5% of items that fall from 0.75 to 0 unnoticed.
    assert mean.interval()[0] < mean.value - 0.05 * 0.75


def test_one_caught_failure_does_not_rule_out_that_there_are_hardly_any():
    values = (np.arange(50) > 0).astype(float)
    assert sample_mean(values, np.ones(50), known(values, np.arange(50))).interval()[1] > 0.998


def test_rounding_in_the_share_of_the_variance_breaks_no_interval():
    mean = replace(sample_mean(np.array([0.0, 1.0] * 25), np.ones(50)), value=1.0, downside=1 + 1e-15)
    assert mean.interval()[1] == 1


def test_labels_from_the_top_of_the_forecasts_leave_the_rest_in_doubt():
    rng = np.random.default_rng(0)
    forecasts = rng.choice([0.2, 0.35, 0.5], 2000)
    values = 0.1 + 1.5 * forecasts + rng.uniform(-0.15, 0.15, 2000)
    rows = np.flatnonzero(forecasts == 0.5)[:200]
    low, high = sample_mean(values[rows], np.ones(200), known(forecasts, rows)).interval()
    assert low < values.mean() < high


def test_a_forecast_that_is_backwards_costs_little():
    rng = np.random.default_rng(0)
    values = rng.random(3000)
    forecasts = 0.5 - 0.2 * values + 0.2 * rng.normal(size=3000)
    samples = [rng.choice(3000, 50) for _ in range(400)]
    helped = [sample_mean(values[rows], np.ones(50), known(forecasts, rows)).value for rows in samples]
    assert np.var(helped) < 1.1 * np.var([values[rows].mean() for rows in samples])


def test_a_sampled_frame_adds_its_own_doubt():
    forecasts, rows = np.linspace(0, 1, 100), np.arange(1, 100, 2)
    exact, sampled = (sample_mean(forecasts[rows], np.ones(50), known(forecasts, rows, error)) for error in (0, 0.01))
    assert sampled.variance - exact.variance == pytest.approx(forecasts.var() / 100, rel=0.01)


def test_copies_within_a_group_add_no_certainty():
    values = np.random.default_rng(0).random(20)
    copied = sample_mean(values.repeat(5), np.ones(100), groups=np.arange(20).repeat(5))
    assert copied.variance == pytest.approx(values.var(ddof=1) / 20, rel=0.02)


def test_pooling_weighs_each_population_by_its_size():
    small, large = (sample_mean(np.array(values), np.ones(2)) for values in ([0.0, 0.2], [0.8, 1.0]))
    both = pooled([small, large], [100, 300])
    assert (both.value, both.variance) == pytest.approx((0.7, 0.01 * (1 + 9) / 16))


def test_a_census_removes_doubt_only_as_far_as_reviewers_are_seen_to_agree():
    assert finite_population_factor(1.0, [[0.0], [1.0]] * 25) == 1
    assert finite_population_factor(1.0, [[0.0, 0.0], [1.0, 1.0]] * 25) < 0.1
    assert finite_population_factor(1.0, [[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]] * 12) == 1
