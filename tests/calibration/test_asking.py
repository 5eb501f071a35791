from dataclasses import replace

import numpy as np
import pytest

from judge.calibration.apply import calibrate, is_sure
from judge.calibration.fit import fit
from judge.calibration.maps.prediction import run_map, verdicts
from judge.calibration.maps.signals import Signals
from judge.core.verdict import decide
from tests.support.scored import scored, with_reviews
from tests.support.simulated import CATEGORY, JUDGE, ORDINAL, PAIR, simulate

STRICT = ORDINAL.changed(min_agreement=0.85)


def serve(calibration, observations, rubric=STRICT):
    return [decide(rubric, grade) for grade in calibrate(calibration, rubric, [seen.grade for seen in observations])]


def share_decided(calibration, observations, rubric=STRICT):
    return np.mean([grade.status == "graded" for grade in serve(calibration, observations, rubric)])


@pytest.mark.parametrize("probabilities", [True, False])
def test_the_agreement_asked_for_is_kept_nine_times_in_ten(probabilities):
    population = simulate(STRICT, 8000, quality=0.8, bias=0.5, probabilities=probabilities)
    signals, rows = Signals(STRICT, [seen.grade for seen in population]), np.arange(len(population))
    human = np.array([seen.reviews[0].score >= 4 for seen in population])
    kept, shares = [], []
    for start in range(0, len(population), 200):
        [fitted] = fit(STRICT, JUDGE, population[start : start + 200]).maps
        given = verdicts(fitted, signals, rows, run_map(fitted, signals, rows))
        decided = given.confidence >= (fitted.threshold or np.inf)
        kept.append(not decided.any() or (given.outcome == human)[decided].mean() >= 0.85)
        shares.append(decided.mean())
    assert np.mean(kept) >= 0.9 and 0.2 < np.mean(shares) < 0.9


def test_without_a_calibration_everything_goes_to_a_person():
    [grade] = serve(None, simulate(STRICT, 1))
    assert (grade.status, grade.passed, grade.criteria["quality"].calibrated) == ("needs_review", None, None)
    assert share_decided(None, simulate(count=5), ORDINAL) == 1


def test_a_judge_good_in_english_and_random_in_thai_decides_only_english():
    english, thai = {"quality": 0.97, "language": "en"}, {"quality": 0.0, "language": "th"}
    labelled = simulate(STRICT, 300, **english)
    calibration = fit(STRICT, JUDGE, labelled + simulate(STRICT, 100, **thai))
    assert calibration.maps[0] == fit(STRICT, JUDGE, labelled).maps[0]
    assert share_decided(calibration, simulate(STRICT, seed=1, **english)) > 0.8
    assert share_decided(calibration, simulate(STRICT, 20, quality=0.97, language="mixed")) == 0
    in_thai = serve(calibration, simulate(STRICT, seed=1, **thai))
    assert {grade.status for grade in in_thai} == {"needs_review"}
    assert np.std([grade.criteria["quality"].calibrated.score for grade in in_thai]) < 0.25


def test_a_judge_too_good_to_correct_still_earns_the_right_to_decide():
    labelled = scored([(level, level) for level in range(1, 6)] * 10, STRICT)
    calibration = fit(STRICT, JUDGE, labelled)
    assert calibration.better
    assert {(grade.status, grade.decided_by) for grade in serve(calibration, labelled)} == {("graded", "judge")}


def test_a_threshold_is_withdrawn_when_new_labels_contradict_it():
    early = scored([(1, 1), (5, 5)] * 20, STRICT)
    refit = fit(STRICT, JUDGE, early + scored([(1, 5), (5, 1)] * 20, STRICT, seed=1), fit(STRICT, JUDGE, early))
    assert refit.better and share_decided(refit, early) == 0


def test_a_models_labels_vouch_for_nothing():
    labelled = simulate(STRICT, quality=0.97, bias=0.5)
    assert share_decided(fit(STRICT, JUDGE, labelled), labelled) > 0.5
    assert share_decided(fit(STRICT, JUDGE, with_reviews(labelled, by="model")), labelled) == 0


def test_many_reviews_of_a_few_groups_are_weak_evidence():
    apart = scored([(1, 1), (5, 5)] * 30, STRICT)
    together = [replace(seen, item=seen.item.model_copy(update={"group": str(n % 6)})) for n, seen in enumerate(apart)]
    assert share_decided(fit(STRICT, JUDGE, apart), apart) == 1
    assert share_decided(fit(STRICT, JUDGE, together), apart) == 0


@pytest.mark.parametrize("rubric", [CATEGORY, PAIR], ids=lambda rubric: rubric.name)
def test_without_a_pass_mark_agreement_is_on_the_answer_itself(rubric):
    rubric = rubric.changed(min_agreement=0.8)
    fresh = simulate(rubric, 1000, seed=1)
    grades = serve(fit(rubric, JUDGE, simulate(rubric, 400)), fresh, rubric)
    agreed = [
        grade.criteria["quality"].score == seen.reviews[0].score
        for grade, seen in zip(grades, fresh, strict=True)
        if grade.status == "graded"
    ]
    assert 200 < len(agreed) < 900 and np.mean(agreed) >= 0.8


def test_an_ordinal_that_decides_nothing_holds_nothing_back():
    rubric = STRICT.changed(criteria={**STRICT.criteria, "tone": {"question": "Warm?", "levels": {1: "No", 9: "Very"}}})
    labelled = simulate(rubric)
    assert share_decided(fit(rubric, JUDGE, labelled), labelled, rubric) > 0.5


def test_a_cascade_stops_where_the_same_evidence_lets_the_judge_decide():
    labelled = simulate(STRICT, 400, quality=0.8)
    calibration = fit(STRICT, JUDGE, labelled)
    sure = [is_sure(calibration, STRICT, seen.grade) for seen in labelled[:50]]
    assert sure == [grade.status == "graded" for grade in serve(calibration, labelled[:50])]
    assert set(sure) == {True, False}
    assert is_sure(calibration, STRICT, simulate(STRICT, 1, language="th")[0].grade) is None
