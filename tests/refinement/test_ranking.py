import pytest

from judge.core.errors import Conflict, Problem
from judge.core.plan import Budget
from judge.refinement.ranking import plan_ranking, rank_grades, rank_judges
from tests.support.planted import PlantedJudge
from tests.support.simulated import CATEGORY, ORDINAL, simulate


def rank(rubric=ORDINAL, **models):
    grades = {
        name: [o.grade.model_copy(update={"judge": name, **facts}) for o in simulate(rubric, 150, **judge)]
        for name, (judge, facts) in models.items()
    }
    return rank_grades(rubric, simulate(rubric, 150), grades)


@pytest.mark.parametrize("rubric", [ORDINAL, CATEGORY], ids=lambda rubric: rubric.name)
def test_the_choice_is_the_cheapest_that_is_not_detectably_worse_once_calibrated(rubric):
    ranking = rank(
        rubric,
        dear=({"quality": 0.9}, {"cost_usd": 0.01}),
        kind=({"quality": 0.9, "bias": 0.2}, {"cost_usd": 0.001}),
        poor=({"seed": 1}, {"cost_usd": 0.0001}),
    )
    assert ranking.choice == "kind"
    by_name = {contender.name: contender for contender in ranking.contenders}
    assert by_name["poor"].detectably_worse
    assert by_name["panel(kind, poor)"].cost_usd == pytest.approx(0.0011)


def test_an_unknown_cost_is_not_a_low_one_and_a_failing_model_is_not_ranked():
    failure = {"error": Problem(code="self_grading", message="Its own."), "criteria": {}}
    ranking = rank(unpriced=({}, {}), priced=({}, {"cost_usd": 5.0}), own=({}, failure))
    assert ranking.choice == "priced"
    assert "unknown" in ranking.summary
    assert ranking.contenders[-1].agreement.reason == "It could not grade 150 of 150 items."


def test_no_judge_is_chosen_when_none_could_grade():
    assert rank(own=({}, {"error": Problem(code="timeout", message="Slow."), "criteria": {}})).choice is None


@pytest.mark.anyio
async def test_ranking_spends_what_its_plan_says():
    judge, budget = PlantedJudge(), Budget(judge_calls=101)
    labelled, items = await judge.reviewed(ORDINAL, 80)

    async def grade(rubric, item):
        return (await judge.grade(rubric, item)).model_copy(update={"judge": rubric.judge.models[0]})

    ranking = await rank_judges(ORDINAL, ["a", "b"], labelled, items, grade, budget)
    assert judge.calls == plan_ranking(ORDINAL, ["a", "b"], labelled, items, budget).judge_calls == 100
    assert {contender.name for contender in ranking.contenders} == {"a", "b", "panel(a, b)"}
    with pytest.raises(Conflict, match="30 reviewed items"):
        plan_ranking(ORDINAL, ["a"], labelled[:10], items)
