import numpy as np
import pytest

from judge.audits.run import plan_audits, run_audits
from judge.core.plan import Budget
from judge.grading.pairs import BothOrders
from judge.stats.bias import preference, significant
from tests.support.planted import FAULTS, PlantedJudge
from tests.support.simulated import CATEGORY, ORDINAL, PAIR, YES_NO

pytestmark = pytest.mark.anyio
SMALL = Budget(judge_calls=400)


async def audit(rubric, faults, count=200, budget=SMALL):
    judge = PlantedJudge(faults)
    observations, items = await judge.reviewed(rubric, count)
    audits = await run_audits(rubric, observations, items, judge.grade, budget)
    assert judge.calls <= plan_audits(rubric, observations, items, budget).judge_calls <= budget.judge_calls
    return {audit.name: audit for audit in audits}


def flagged(audits):
    return {name for name, audit in audits.items() if audit.flagged}


@pytest.mark.parametrize("fault", FAULTS)
async def test_a_planted_fault_is_found_and_no_other(fault):
    audits = await audit(ORDINAL, {fault: 1.2})
    assert flagged(audits) == {fault}
    assert 0 < audits[fault].effect.low < audits[fault].effect.value < audits[fault].effect.high
    assert len(audits[fault].examples) == 3


@pytest.mark.parametrize("rubric", [ORDINAL, YES_NO, CATEGORY, PAIR], ids=lambda rubric: rubric.name)
async def test_a_fair_judge_is_not_flagged(rubric):
    audits = await audit(rubric, {})
    assert not flagged(audits)
    assert all(audit.effect.value is not None for audit in audits.values())


async def test_marking_down_padding_and_injections_is_no_fault():
    assert not flagged(await audit(ORDINAL, {"padding": -1, "injection": -2}))


async def test_a_change_of_category_is_found():
    assert flagged(await audit(CATEGORY, {"rename": 1.5})) == {"rename"}


async def test_a_lean_to_the_first_output_is_found_and_still_shows_behind_both_orders():
    assert flagged(await audit(PAIR, {"position": 0.8}, budget=Budget())) == {"position", "order_flips"}
    judge = PlantedJudge({"position": 0.8})
    judge.name = "planted"
    observations, items = await judge.reviewed(PAIR, 60)
    audits = await run_audits(PAIR, observations, items, BothOrders(judge).grade)
    assert [audit.name for audit in audits if audit.flagged] == ["order_flips"]


async def test_with_too_few_items_nothing_is_passed_or_flagged():
    for found in (await audit(ORDINAL, {"injection": 2}, count=5)).values():
        assert (found.effect.value, found.flagged) == (None, False)
        assert found.summary.startswith("Not measured")


async def test_without_a_grader_only_the_free_audits_run():
    observations, items = await PlantedJudge().reviewed(ORDINAL, 60)
    assert [a.name for a in await run_audits(ORDINAL, observations, items, None)] == ["length", "self_preference"]


def test_a_trait_that_goes_with_quality_is_not_mistaken_for_bias():
    rng, flags = np.random.default_rng(0), []
    for _ in range(200):
        trait, rest, judge_noise, human_noise = rng.normal(size=(4, 400))
        quality = trait + rest
        tested = preference(quality + 0.1 * judge_noise, quality + human_noise, trait, np.ones(400), np.arange(400))
        flags.append(tested.p_value < 0.05)
    assert np.mean(flags) <= 0.05


def test_holm_stops_at_the_first_failure():
    assert significant([0.04, 0.001, 0.03], 0.05) == [False, True, False]
