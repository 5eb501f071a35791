import numpy as np
import pytest
from scipy import stats

from benchmarks.gate import APPS, block_rates
from judge.core.errors import Conflict
from judge.core.suite_run import GateSettings, Metric, SuiteRun
from judge.stats.gate import mean_over_cases, paired_mean
from judge.suites.deciding import decide
from judge.suites.gate import compare
from judge.suites.history import history
from tests.support.suites import measured, run_with

PASS, FAIL, DEFAULTS = [1] * 5, [0] * 5, GateSettings()


def test_the_gate_lets_noise_through_and_blocks_a_fall_of_ten_points():
    assert block_rates(APPS[0], "unchanged", 150)["gate"] <= 0.05
    assert block_rates(APPS[0], "all cases slip", 30)["gate"] >= 0.8
    assert block_rates(APPS[0], "a few cases break", 30)["gate"] >= 0.8


def test_the_interval_is_the_paired_t_interval_where_cases_differ():
    before, after = [[0.1] * 3, [0.5] * 3, [0.9] * 3, [0.3] * 3], [[0.3] * 3, [0.4] * 3, [0.2] * 3, [0.1] * 3]
    expected = stats.ttest_rel(np.mean(after, axis=1), np.mean(before, axis=1)).confidence_interval()
    change = paired_mean(before, after, 0.01, 1).change
    assert (change.low, change.high) == pytest.approx(tuple(expected))


def test_pass_rate_intervals_cover_though_repeats_are_alike():
    random = np.random.default_rng(0)
    runs = random.random((300, 20, 5)) < random.beta(1.7, 0.3, (300, 20, 1))
    estimates = [mean_over_cases(run.tolist(), (0, 1)) for run in runs]
    assert np.mean([each.low <= 0.85 <= each.high for each in estimates]) >= 0.93


@pytest.mark.parametrize(
    ("before", "after", "outcome"),
    [
        ([PASS] * 3, [PASS] * 3, "passed"),
        ([PASS] * 3, [FAIL] * 3, "failed"),
        ([FAIL] * 3, [PASS] * 3, "passed"),
        ([PASS] * 2, [[1, 1, 1, 1, 0]] * 2, "passed"),
        ([[1]] * 2, [[0]] * 2, "cannot_tell"),
        ([PASS], [FAIL], "cannot_tell"),
        ([PASS] * 10, [PASS] * 4, "cannot_tell"),
        ([PASS] * 10, [PASS] * 8 + [[None] * 5] * 2, "cannot_tell"),
        ([PASS] * 10, [PASS] * 4 + [[]] * 6, "cannot_tell"),
        ([], [], "cannot_tell"),
    ],
)
def test_small_and_damaged_runs(before, after, outcome):
    assert compare(measured(before), measured(after), DEFAULTS).outcome == outcome


@pytest.mark.parametrize("errors", [{"target_errors": 6}, {"judge_errors": 6}])
def test_too_many_errors_in_either_run_are_never_green(errors):
    clean, damaged = measured([PASS] * 10), measured([PASS] * 10, **errors)
    assert {compare(*runs, DEFAULTS).outcome for runs in ((clean, damaged), (damaged, clean))} == {"cannot_tell"}


def test_a_fall_in_one_language_is_not_hidden_by_a_gain_in_another():
    def language(number):
        return ["language:th" if number < 8 else "language:en"]

    before, after = [PASS] * 8 + [FAIL] * 8, [FAIL] * 8 + [PASS] * 8
    comparison = compare(measured(before, slices=language), measured(after, slices=language), DEFAULTS)
    assert comparison.outcome == "failed"
    assert "language:th" in comparison.reasons[0]


def test_a_small_language_that_now_only_crashes_is_not_green():
    def language(number):
        return ["language:th" if number < 2 else "language:en"]

    before, after = [PASS] * 25, [[None] * 5] * 2 + [PASS] * 23
    comparison = compare(measured(before, slices=language), measured(after, slices=language), DEFAULTS)
    assert (comparison.outcome, "language:th" in comparison.reasons[0]) == ("cannot_tell", True)


def test_a_case_that_the_baseline_lacks_is_held_to_its_threshold():
    test = {"name": "json", "checks": [{"type": "json"}]}
    old, new = (run_with(lambda text: text, cases=["{}", "[]", *more], tests=[test]) for more in ([], ["prose"]))
    decided = decide(new, old.measurements, DEFAULTS)
    assert (decided.outcome, "the baseline lacks" in decided.reasons[0]) == ("failed", True)


def test_latency_blocks_only_if_critical_and_beyond_its_tolerance():
    def run(slowest):
        timed = measured([[100, 101, 102, 103, slowest + number] for number in range(20)], "latency_p95")
        timed.metrics |= {"latency_p50": timed.metrics["latency_p95"], "passed": Metric()}
        for case in timed.cases.values():
            case.values["passed"] = PASS
        return timed

    def gate(**settings):
        return compare(run(200), run(500), GateSettings(**settings))

    assert [row.verdict for row in gate().metrics] == ["worse", "within_noise", "within_noise"]
    assert gate().outcome == "passed"
    assert gate(critical=["latency_*"]).outcome == "failed"
    assert gate(critical=["latency_*"], tolerance={"latency_p95": 400}).outcome == "passed"


@pytest.mark.parametrize(
    "other", [{"judge": "b"}, {"rubric_version": "2"}, {"metrics": {"passed": Metric(definition="edited")}}]
)
def test_runs_on_another_footing_are_refused(other):
    same = {"judge": "a", "rubric": "r", "rubric_version": "1"}
    with pytest.raises(Conflict, match="Regrade"):
        compare(measured([PASS], **same), measured([PASS], **same | other), DEFAULTS)


@pytest.mark.parametrize(("must_pass", "outcome"), [(False, "passed"), (True, "failed")])
def test_a_failure_that_the_baseline_shares_blocks_only_a_must_pass_test(must_pass, outcome):
    test = {"name": "json", "checks": [{"type": "json"}], "must_pass": must_pass}
    run = run_with(lambda text: text, cases=["{}", "prose"], tests=[test])
    assert decide(run, run.measurements, DEFAULTS).outcome == outcome


def test_a_baseline_does_not_turn_a_test_that_applied_to_nothing_green():
    tests = [{"name": "json", "checks": [{"type": "json"}]}, {"name": "n", "kind": "invariance", "change": "rename"}]
    run = run_with(lambda text: text, cases=["{}", "[]"], tests=tests)
    assert decide(run, run.measurements, DEFAULTS).outcome == "cannot_tell"


def trend_of(all_cases):
    runs = [
        SuiteRun(suite="s", target="t", outcome="passed", tests=[], measurements=measured(each)) for each in all_cases
    ]
    return history("s", runs).trends[0]


def test_a_decline_of_a_point_a_run_is_shown_and_a_level_rate_is_not():
    random = np.random.default_rng(0)

    def runs(step):
        return [(random.random((100, 5)) < 0.9 - step * number).astype(float).tolist() for number in range(15)]

    sliding = trend_of(runs(0.01))
    assert sliding.declining
    assert sliding.change.low < -0.14 < sliding.change.high
    assert sliding.change.value == pytest.approx(14 * stats.linregress(range(15), sliding.values).slope)
    assert not trend_of(runs(0)).declining


def test_adding_hard_cases_is_not_a_decline():
    assert not trend_of([[PASS] * 10 + [FAIL] * number for number in range(10)]).declining
