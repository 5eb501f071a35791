from dataclasses import replace

import numpy as np
import pytest

from judge.calibration.fit import fit, held_out_predictions
from judge.core.errors import Problem
from judge.core.grade import CriterionGrade
from judge.core.item import Item
from judge.core.round import Draw
from tests.support.scored import scored, with_reviews
from tests.support.simulated import JUDGE, ORDINAL, simulate

TWO = ORDINAL.changed(criteria=dict.fromkeys(("quality", "tone"), ORDINAL.criteria["quality"]))


def test_a_biased_judge_is_corrected_on_held_out_evidence():
    calibration = fit(ORDINAL, JUDGE, simulate(count=50, bias=1.0))
    evidence = calibration.maps[0].evidence
    assert calibration.better and not calibration.active
    assert evidence.error.value < min(evidence.raw_error.value, evidence.constant_error.value)
    assert "round" in evidence.error.reason


def test_a_judge_that_is_already_right_is_left_alone():
    calibration = fit(ORDINAL, JUDGE, scored([(level, level) for level in range(1, 6)] * 10))
    assert not calibration.better
    assert "own scores stand" in calibration.reason


@pytest.mark.parametrize(
    ("observations", "cause"),
    [([], "Too few labels"), (simulate(count=8), "8 of the 15"), (simulate(count=60, group_size=30), "Too few groups")],
)
def test_too_little_to_test_on_gives_the_reason(observations, cause):
    calibration = fit(ORDINAL, JUDGE, observations)
    assert not calibration.better and not calibration.maps
    assert cause in calibration.reason


def test_only_scored_grades_of_this_judge_and_version_with_an_answer_count():
    usable, other = simulate(count=30, bias=1.0), simulate(count=7, seed=1)
    changes = [
        {"judge": "another"},
        {"rubric_version": "old"},
        {"error": Problem(code="timeout", message="Late.")},
        {"criteria": {"quality": CriterionGrade(unscored="not_applicable")}},
    ]
    unusable = [replace(seen, grade=seen.grade.model_copy(update=c)) for seen, c in zip(other, changes, strict=False)]
    unusable += [replace(other[4], grade=None), *with_reviews(other[5:6], score=None, skipped="cannot_judge")]
    unusable += with_reviews(other[6:], settles=True)
    assert fit(ORDINAL, JUDGE, usable + unusable).maps == fit(ORDINAL, JUDGE, usable).maps


def test_the_evidence_counts_each_kind_of_label_and_tests_on_peoples():
    labelled = simulate(count=60, bias=1.0)
    mixed = with_reviews(labelled[:10], round_id="r") + labelled[10:30] + with_reviews(labelled[30:], by="model")
    evidence = fit(ORDINAL, JUDGE, mixed).maps[0].evidence
    assert (evidence.sampled, evidence.other_human, evidence.model_labelled, evidence.error.n) == (10, 20, 30, 30)


def test_held_out_figures_use_the_rounds_weights():
    drawn = [
        replace(seen, draw=Draw(item_id="x", probability=0.1 if seen.reviews[0].score == 5 else 0.9, round_id="r"))
        for seen in with_reviews(scored([(5, 5), (5, 4)] * 20), round_id="r")
    ]
    raw_error = fit(ORDINAL, JUDGE, drawn).maps[0].evidence.raw_error
    assert raw_error.value == pytest.approx(0.1) and raw_error.reason is None


def test_each_criterion_is_decided_apart():
    labelled = simulate(TWO, 60, bias=1.0)
    for seen in labelled:
        seen.grade.criteria["tone"] = CriterionGrade(score=seen.reviews[1].score)
    calibration = fit(TWO, JUDGE, labelled)
    assert calibration.better
    assert {each.criterion: each.corrects for each in calibration.maps} == {"quality": True, "tone": False}


def test_a_criterion_that_was_never_scored_does_not_disturb_the_others():
    labelled = simulate(TWO, 40, bias=1.0)
    for seen in labelled:
        del seen.grade.criteria["tone"]
    [fitted] = fit(TWO, JUDGE, labelled).maps
    assert fitted.corrects and not any(fitted.map.curves[1].effects)


def test_a_refit_is_taken_only_if_it_wins_on_held_out_labels_unless_a_threshold_needs_the_new_ones():
    def taken(rubric, seed):
        labelled = simulate(rubric, count=100, seed=seed, bias=1.0)
        return fit(rubric, JUDGE, labelled, served=fit(rubric, JUDGE, labelled[:90])).better

    refused = [seed for seed in range(10) if not taken(ORDINAL, seed)]
    assert 0 < len(refused) < 10
    assert taken(ORDINAL.changed(min_agreement=0.8), refused[0])


def test_new_items_in_the_same_groups_are_learnt_from():
    labelled = simulate(count=120, bias=1.0, group_size=4)
    assert fit(ORDINAL, JUDGE, labelled, served=fit(ORDINAL, JUDGE, labelled[::4])).better


def test_a_refit_on_the_same_labels_changes_nothing():
    labelled = simulate(bias=1.0)
    refit = fit(ORDINAL, JUDGE, labelled[::-1], served=fit(ORDINAL, JUDGE, labelled))
    assert not refit.better and "nothing changes" in refit.reason


def test_a_refit_spoiled_by_bad_labels_does_not_replace_a_good_calibration():
    people = simulate(bias=1.5)
    served = fit(ORDINAL, JUDGE, people[:100])
    careless = with_reviews(simulate(count=100, seed=1, bias=1.5), by="model", score=5)
    refit = fit(ORDINAL, JUDGE, people + careless, served)
    assert not refit.better and refit.maps[0].map == served.maps[0].map
    assert "so it stays" in refit.reason
    assert not fit(ORDINAL, JUDGE, people + careless, refit).better


@pytest.mark.parametrize(("count", "seed"), [(60, 1), (400, 1), (100, 0)], ids=["some", "a flood", "the same items"])
def test_careless_model_labels_alone_do_not_unseat_what_people_taught(count, seed):
    people = simulate(count=100, bias=1.5)
    careless = with_reviews(simulate(count=count, seed=seed, bias=1.5), by="model", reviewer="model", score=5)
    assert not fit(ORDINAL, JUDGE, people + careless, served=fit(ORDINAL, JUDGE, people)).better


def test_a_refit_follows_reviewers_who_turn_harsher():
    earlier, later = simulate(count=200, bias=0.5), simulate(count=50, seed=1, bias=0.5, severity={"expert-1": 1.0})
    assert fit(ORDINAL, JUDGE, earlier + later, served=fit(ORDINAL, JUDGE, earlier)).better


def test_the_reason_says_each_outcome_once_and_names_model_labels():
    english = with_reviews(simulate(TWO, 60, bias=1.0), by="model")
    assert fit(TWO, JUDGE, english).reason == "Better than the raw judge on 60 model-labelled items."
    assert fit(TWO, JUDGE, english + simulate(TWO, 5, language="th")).reason == (
        "In English: better than the raw judge on 60 model-labelled items. "
        "In Thai: too few labels: 5 of the 15 items needed."
    )


def test_no_label_of_a_group_shapes_that_groups_held_out_prediction():
    labelled = simulate(count=60, group_size=4)
    changed = with_reviews(labelled[:2], score=1) + with_reviews(labelled[2:4], score=5) + labelled[4:]
    before, after = (held_out_predictions(ORDINAL, each)["quality"] for each in (labelled, changed))
    assert before.calibrated.all()
    assert before.expected[:4] == pytest.approx(after.expected[:4])
    assert not np.allclose(before.expected[4:], after.expected[4:])


@pytest.mark.parametrize("example", [{"item_id": "en-0-0"}, {"output": "Shown to the judge."}])
def test_the_group_of_a_rubric_example_is_never_tested_on(example):
    rubric = ORDINAL.changed(examples=[{**example, "scores": {"quality": 3}}])
    labelled = simulate(rubric, 40, group_size=2)
    labelled[0] = replace(labelled[0], content_hash=Item(output="Shown to the judge.").content_hash)
    assert held_out_predictions(rubric, labelled)["quality"].calibrated.tolist() == [False] * 2 + [True] * 38
    assert fit(rubric, JUDGE, labelled).maps[0].evidence.error.n == 38
