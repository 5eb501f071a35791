import numpy as np
import pytest

from judge.stats.changepoint import latest_shift
from judge.stats.correlation import correlation
from judge.stats.sequential import critical_value, share_due


def boundary(totals, error_rate=0.05):
    looks = tuple((total, error_rate) for total in totals)
    return np.array([critical_value(looks[: count + 1]) for count in range(len(looks))])


@pytest.mark.parametrize("totals", [range(50, 401, 50), [20, 21, 300, 310, 900, 5000], range(50, 1301, 50)])
def test_looks_at_any_spacing_spend_what_is_due_and_no_more(totals):
    steps = np.sqrt(np.diff(totals, prepend=0))
    paths = (np.random.default_rng(0).normal(size=(100_000, len(steps))) * steps).cumsum(axis=1) / np.sqrt(totals)
    crossed = (paths >= boundary(totals)).any(axis=1).mean()
    assert crossed == pytest.approx(0.05 * share_due(totals[-1]), abs=0.002)


def test_the_budget_never_runs_out():
    assert share_due(400) < share_due(4000) < share_due(10**9) < 1


def test_a_correlation_is_pearsons_and_its_interval_covers_with_groups():
    rng, covered = np.random.default_rng(1), []
    groups = np.arange(200) // 4
    for _ in range(400):
        shared, own, other = rng.normal(size=(3, 50))[:, groups] + 0.5 * rng.normal(size=(3, 200))
        found = correlation((shared + own)[:, None], (shared + other)[:, None], np.ones(200), groups, 50)
        estimate = found.estimate("test")
        covered.append(estimate.low < 0.5 < estimate.high)
    assert found.value == pytest.approx(np.corrcoef(shared + own, shared + other)[0, 1])
    assert 0.91 < np.mean(covered) < 0.98


def test_rare_failures_do_not_raise_more_alarms_than_stated():
    rng, rounds = np.random.default_rng(2), np.arange(1000) // 50
    # 52 x 1% a year is 1% for each check.
    shifts = [latest_shift((rng.random(1000) < 0.03) * 1.0, np.ones(1000), rounds, 0.52) for _ in range(1500)]
    assert np.mean([shift.alarm for shift in shifts]) < 0.013
