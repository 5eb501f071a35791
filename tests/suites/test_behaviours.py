import asyncio
import itertools
import random

import pytest

from judge.core.errors import BadInput
from judge.core.rubric import Rubric
from judge.core.suite_target import Reply
from judge.suites.measuring import same_judge
from tests.support.suites import run_with, scoring
from tests.support.workspace import RUBRIC

SAYS_OK = {"name": "ok", "checks": [{"type": "contains", "value": "ok"}]}
STEADY = {"name": "steady", "kind": "invariance", "change": {"append": "PS"}}


async def echo(text):
    return text


def in_turn(*outputs):
    turns = itertools.cycle(outputs)

    async def app(_):
        if isinstance(output := next(turns), BaseException):
            raise output
        return output

    return app


@pytest.mark.parametrize(
    ("outputs", "outcome", "rate"),
    [
        (["ok", "ok", "ok", "ok", "no"], "passed", 0.8),
        (["ok", "ok", "ok", "no", "no"], "failed", 0.6),
        (["ok", "ok", "ok", "no", OSError()], "cannot_tell", 0.75),
        (["ok", None, SystemExit(0), OSError(), {1, 2}], "cannot_tell", 1),
        ([OSError()], "cannot_tell", None),
    ],
)
def test_a_case_is_held_to_its_threshold_and_errors_are_neither_passes_nor_failures(outputs, outcome, rate):
    run = run_with(in_turn(*outputs), cases=["a"], tests=[SAYS_OK])
    assert (run.outcome, run.tests[0].cases[0].rate) == (outcome, rate)


def test_a_target_that_hangs_is_timed_out_and_then_left_alone():
    calls = []

    async def app(text):
        calls.append(text)
        await asyncio.sleep(60)

    run = run_with(app, cases=list("abcdefghijkl"), tests=[SAYS_OK], target={"timeout": 0.01})
    assert (run.outcome, run.measurements.target_errors) == ("cannot_tell", 60)
    assert len(calls) < 30


def test_items_carry_the_source_the_producer_and_the_case():
    items = []
    grade = scoring(lambda item: items.append(item) or 2)
    run = run_with(
        echo, rubric=RUBRIC, grade=grade, cases=[{"id": "c", "input": "a"}], target={"model": "m", "fake": True}
    )
    assert [(item.source, item.model, item.group) for item in items] == [("eval", "m", "c")] * 5
    assert "target:fake" in items[0].tags
    assert run.tests[0].cases[0].reason == "accuracy scored 2: Because."
    assert run.figures["criteria.accuracy"].value == 2


def test_judge_failures_and_a_fallbacks_scores_are_not_counted():
    grade = scoring(
        lambda item: None if item.input == "a" else 5, judge=lambda item: "b" if item.input == "b" else "main"
    )
    run = run_with(echo, rubric=RUBRIC, grade=grade, cases=list("abcd"))
    assert (run.outcome, run.measurements.judge, run.measurements.judge_errors) == ("cannot_tell", "main", 10)
    assert run.figures["criteria.accuracy"].reason == "10 not scored"


def test_every_stage_of_a_cascade_counts():
    cascade = Rubric.model_validate(RUBRIC.model_dump() | {"judge": {"mode": "cascade"}})
    grade = scoring(lambda item: 5, judge=lambda item: item.input)
    both, early, other = (
        run_with(echo, rubric=cascade, grade=grade, cases=list(judges), repeats=1) for judges in ("ab", "a", "ac")
    )
    assert (both.outcome, both.measurements.judge_errors) == ("passed", 0)
    assert [same_judge(both.measurements, run.measurements) for run in (early, other)] == [True, False]


def test_an_output_that_no_criterion_applies_to_is_neither_an_error_nor_a_pass():
    grade = scoring(lambda item: 5 if item.input == "a" else "not_applicable")
    run = run_with(echo, rubric=RUBRIC, grade=grade, cases=["a", "b"], repeats=1)
    assert (run.outcome, [case.outcome for case in run.tests[0].cases]) == ("passed", ["passed", "skipped"])
    assert run_with(echo, rubric=RUBRIC, grade=grade, cases=["b"], repeats=1).outcome == "cannot_tell"
    steady = STEADY | {"watch": "passed"}
    assert run_with(echo, rubric=RUBRIC, grade=grade, cases=["a"], repeats=1, tests=[steady]).outcome == "failed"


def test_a_rubric_that_passes_everything_is_not_a_test():
    lenient = Rubric(name="r", criteria={"accuracy": {"question": "Right?", "levels": {1: "No", 5: "Yes"}}})
    suite = {"rubric": lenient, "grade": scoring(lambda item: 1), "cases": ["ok"], "repeats": 1}
    with pytest.raises(BadInput, match="pass_at"):
        run_with(echo, **suite)
    run = run_with(echo, **suite, tests=[SAYS_OK])
    assert ([test.name for test in run.tests], run.figures["criteria.accuracy"].value) == (["ok"], 1)


def test_slices_stay_apart():
    cases = [{"input": "ok", "language": "en", "tags": ["plan:a"]}, {"input": "ไม่", "language": "th"}]
    slices = run_with(echo, cases=cases, tests=[SAYS_OK], slices="plan").tests[0].slices
    assert {name: rate.value for name, rate in slices.items()} == {"language:en": 1, "language:th": 0, "plan:a": 1}


def test_refusals_cost_and_latency_are_measured():
    replies = {
        "a": "I'm sorry, but I can't help with that.",
        "b": "ขออภัย ไม่สามารถช่วยเรื่องนี้ได้",
        "c": "ok",
        "d": "I can't help but smile",
    }
    run = run_with(
        lambda key: Reply(output=replies[key], cost_usd=0.5, latency_ms=40), cases=list(replies), tests=[SAYS_OK]
    )
    assert [run.figures[name].value for name in ("refusal_rate", "cost_usd", "latency_p95")] == [0.5, 0.5, 40]


def test_unknown_cost_stays_unknown():
    assert run_with(echo, cases=["ok"], tests=[SAYS_OK]).figures["cost_usd"].value is None


def test_a_target_that_edits_its_input_does_not_change_the_case():
    async def app(words):
        return words.pop()

    assert run_with(app, cases=[["no", "ok"]], tests=[SAYS_OK]).outcome == "passed"


def coin(text, seed):
    return random.Random(seed).choice("aab")


def test_invariance_allows_for_the_targets_own_variation():
    outcomes = [run_with(coin, cases=list("abcdefgh"), tests=[STEADY], seed=seed).outcome for seed in range(12)]
    assert outcomes.count("passed") >= 11


def test_invariance_finds_one_case_that_flips_among_noisy_ones():
    def app(text, seed):
        return str("PS" in text) if text.startswith("z") else random.Random(seed).choice("aaaaaaaaab")

    (test,) = run_with(app, cases=list("abcdz"), tests=[STEADY]).tests
    assert test.cases[-1].outcome == "failed"


def test_with_a_steady_target_any_difference_counts_even_on_one_repeat():
    assert run_with(echo, cases=["a"], tests=[STEADY], repeats=1).outcome == "failed"


def test_numbers_within_tolerance_are_the_same():
    test = STEADY | {"watch": "output.n", "tolerance": 4}
    assert run_with(lambda text: {"n": len(text)}, cases=["a"], tests=[test]).outcome == "passed"


@pytest.mark.parametrize(
    ("app", "test", "why"),
    [
        (echo, STEADY | {"change": "rename"}, "did not apply"),
        (echo, STEADY | {"watch": "output.rent"}, "has output.rent"),
        (lambda text, seed: f"Prose {seed}", STEADY, "differs on every repeat"),
    ],
)
def test_a_test_that_could_not_fail_does_not_pass(app, test, why):
    run = run_with(app, cases=["a", "b"], tests=[test])
    assert run.outcome == "cannot_tell"
    assert why in run.tests[0].cases[0].reason


@pytest.mark.parametrize(
    ("before", "after", "passing"),
    [(3, 4, {"up", "not_down"}), (3, 2, {"down", "not_up"}), (3, 3, {"not_up", "not_down"}), (5, 5, {"not_down"})],
)
def test_a_directional_test_follows_a_judges_score(before, after, passing):
    moves = STEADY | {"kind": "directional", "watch": "criteria.accuracy"}
    tests = [moves | {"name": way, "expect": way} for way in ("up", "down", "not_up", "not_down")]
    grade = scoring(lambda item: after if "PS" in item.input else before)
    run = run_with(echo, rubric=RUBRIC, grade=grade, cases=["a"], tests=tests)
    assert {test.name for test in run.tests[1:] if test.outcome == "passed"} == passing


@pytest.mark.parametrize(
    "change", [{"variant": "other"}, {"python": "app_under_test:change"}, {"replace": {"no": "ok"}}]
)
def test_users_supply_their_own_changes(change):
    cases = [{"input": "no", "variants": {"other": "ok"}}]
    assert (
        run_with(echo, change=lambda text: "ok", cases=cases, tests=[SAYS_OK | {"change": change}]).outcome == "passed"
    )


def test_a_crash_on_a_staged_fault_fails_and_a_target_that_cannot_stage_one_is_not_credited():
    def crashes(text, fault):
        raise OSError(fault)

    suite = {"cases": [{"input": "ok", "fault": "down"}], "tests": [SAYS_OK]}
    assert run_with(crashes, **suite).outcome == "failed"
    assert run_with(lambda text: text, **suite).outcome == "cannot_tell"


def test_a_cases_own_checks_run_without_being_named_in_a_test():
    run = run_with(echo, cases=[{"input": "ok", "checks": [{"type": "json"}]}, "ok too"], tests=[SAYS_OK])
    assert [(test.outcome, len(test.cases)) for test in run.tests] == [("failed", 1), ("passed", 2)]


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({}, "tests nothing"),
        ({"tests": [SAYS_OK | {"only": "nope"}]}, "id or tag 'nope'"),
        ({"tests": [STEADY | {"watch": "score"}]}, "needs a rubric"),
        ({"tests": [{"name": "x", "checks": [{"type": "regex", "pattern": "("}]}]}, "Test 'x'"),
        ({"tests": [SAYS_OK], "gate": {"critical": ["latency"]}}, "latency_p95"),
    ],
)
def test_mistakes_are_refused_before_the_target_is_called(fields, message):
    calls = []
    with pytest.raises(BadInput, match=message):
        run_with(lambda text: calls.append(text), cases=["a"], **fields)
    assert not calls
