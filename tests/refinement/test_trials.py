from dataclasses import replace

import pytest

from judge.core.errors import BadInput, Conflict
from judge.core.plan import Budget
from judge.core.trial import Candidate, Trial
from judge.refinement.candidates import edited_candidate, judge_candidate, open_trials
from judge.refinement.trials import add_evidence, advance_trial, plan_trial
from tests.support.planted import PlantedJudge
from tests.support.simulated import CATEGORY, ORDINAL, PAIR, YES_NO, simulate


def variant(rubric, number=0, **fields):
    return Candidate(rubric=rubric.changed(description=f"Take {number}"), origin="proposal", summary="Test", **fields)


def replay(rubric, active, candidate, *, rounds=4, seed=0):
    """The same seed gives the same items and reviews, whatever the judge."""
    (trial,) = open_trials(rubric, [variant(rubric)], [])
    for week in range(seed * 100, seed * 100 + rounds):
        grades = [seen.grade for seen in simulate(rubric, 50, seed=week, **candidate)]
        trial = add_evidence(trial, rubric, simulate(rubric, 50, seed=week, **active), grades)
    return trial


@pytest.mark.parametrize("rubric", [ORDINAL, YES_NO, CATEGORY, PAIR], ids=lambda rubric: rubric.name)
def test_a_better_candidate_is_recommended_with_the_items_it_fixes(rubric):
    trial = replay(rubric, {"quality": 0.5}, {"quality": 0.95})
    assert trial.status == "recommended"
    assert 0 < trial.overall.gain.low < trial.overall.gain.value
    assert len(trial.fixed) > len(trial.broken)
    assert all(each.active not in (each.human, each.candidate) for each in trial.fixed)
    assert Trial.model_validate_json(trial.model_dump_json()).model_dump() == trial.model_dump()


def test_a_worse_candidate_is_rejected_and_gathers_no_more():
    trial = replay(ORDINAL, {"quality": 0.95}, {"quality": 0.4})
    assert trial.status == "rejected"
    assert len(trial.evidence) < 200


def test_removing_a_bias_that_calibration_removes_anyway_gains_nothing():
    labelled = simulate(ORDINAL, 400)
    kinder = [seen.grade.model_copy(deep=True) for seen in labelled]
    for grade in kinder:
        grade.criteria["quality"].expected = 3 + grade.criteria["quality"].expected / 3
    (trial,) = open_trials(ORDINAL, [variant(ORDINAL)], [])
    trial = add_evidence(trial, ORDINAL, labelled, kinder)
    assert (trial.status, trial.fixed, trial.broken) == ("open", [], [])
    assert trial.overall.gain.value == pytest.approx(0)


def test_an_undecided_trial_keeps_its_evidence_and_counts_no_item_twice():
    trial = replay(ORDINAL, {}, {}, rounds=2)
    assert [look.items for look in trial.looks] == [50, 100]
    again = simulate(ORDINAL, 50, seed=0)
    assert add_evidence(trial, ORDINAL, again, [seen.grade for seen in again]) == trial


def test_labels_that_either_side_was_built_from_are_no_evidence():
    labelled = simulate(ORDINAL, 60, group_size=2)
    active = ORDINAL.changed(examples=[{"item_id": labelled[0].item.item_id, "scores": {"quality": 3}}])
    (trial,) = open_trials(active, [variant(ORDINAL, built_from=[labelled[2].item.group])], labelled)
    trial = add_evidence(trial, active, labelled, [seen.grade for seen in labelled])
    assert [entry.item_id for entry in trial.evidence] == [seen.item.item_id for seen in labelled[4:]]


def test_a_persons_edit_waits_for_reviews_they_cannot_have_read():
    labelled = simulate(ORDINAL, 60)
    edit = ORDINAL.changed(criteria={"quality": {"question": "How fine?", "levels": {1: "Poor", 5: "Fine"}}})
    (trial,) = open_trials(ORDINAL, [edited_candidate(edit, labelled)], labelled)
    assert trial.reworded == ["quality"]
    assert add_evidence(trial, ORDINAL, labelled, [seen.grade for seen in labelled]).evidence == []


def test_model_labels_are_no_evidence():
    labelled = [replace(o, reviews=[o.reviews[0].model_copy(update={"by": "model"})]) for o in simulate(ORDINAL, 30)]
    (trial,) = open_trials(ORDINAL, [variant(ORDINAL)], [])
    assert add_evidence(trial, ORDINAL, labelled, [seen.grade for seen in labelled]).evidence == []


def test_candidates_share_the_error_budget_also_when_opened_one_by_one():
    trials = []
    for number in range(4):
        trials = open_trials(ORDINAL, [variant(ORDINAL, number)], [], trials)
    assert [trial.error_rate for trial in trials] == [0.0125] * 4
    with pytest.raises(BadInput, match="has had its trial"):
        open_trials(ORDINAL, [variant(ORDINAL, 0)], [], trials)


def test_a_candidate_on_another_scale_or_a_stale_trial_is_refused():
    with pytest.raises(BadInput, match="scale"):
        open_trials(ORDINAL, [variant(CATEGORY)], [])
    (trial,) = open_trials(ORDINAL, [variant(ORDINAL)], [])
    with pytest.raises(Conflict, match="active version has changed"):
        add_evidence(trial, variant(ORDINAL, 1).rubric, [], [])


def test_a_candidate_that_often_fails_is_not_recommended():
    grades = [seen.grade for seen in simulate(ORDINAL, 200, quality=0.95)]
    grades[:50] = [grade.model_copy(update={"criteria": {}}) for grade in grades[:50]]
    (trial,) = open_trials(ORDINAL, [variant(ORDINAL)], [])
    trial = add_evidence(trial, ORDINAL, simulate(ORDINAL, 200, quality=0.4), grades)
    assert trial.looks[-1].z > trial.looks[-1].needed
    assert trial.status == "open"
    assert "could not grade 50" in trial.summary


def test_reviews_that_never_differ_decide_nothing():
    labelled = simulate(YES_NO, 60, shift=9)
    (trial,) = open_trials(YES_NO, [variant(YES_NO)], [])
    trial = add_evidence(trial, YES_NO, labelled, [seen.grade for seen in labelled])
    assert (trial.status, trial.overall, trial.looks) == ("open", None, [])


@pytest.mark.anyio
async def test_a_trial_spends_what_its_plan_says_and_goes_on_next_time():
    judge = PlantedJudge()
    labelled, items = await judge.reviewed(ORDINAL, 50)
    del items[labelled[0].content_hash]
    (trial,) = open_trials(ORDINAL, [judge_candidate(ORDINAL, ["other"])], labelled)
    budget = Budget(judge_calls=30)
    assert plan_trial(trial, ORDINAL, labelled, items, budget).judge_calls == 30
    for total in (30, 49, 49):
        trial = await advance_trial(trial, ORDINAL, labelled, items, judge.grade, budget)
        assert judge.calls == len(trial.evidence) == total


@pytest.mark.anyio
async def test_a_fallback_models_grades_do_not_stand_for_a_wording():
    judge = PlantedJudge()
    labelled, items = await judge.reviewed(ORDINAL, 30)

    async def fallback(rubric, item):
        return (await judge.grade(rubric, item)).model_copy(update={"judge": "fallback"})

    (trial,) = open_trials(ORDINAL, [variant(ORDINAL)], labelled)
    trial = await advance_trial(trial, ORDINAL, labelled, items, fallback)
    assert (len(trial.evidence), len(trial.unscored)) == (0, 30)
