import gc
import subprocess
import sys

import numpy as np
import pytest

from judge.calibration.apply import calibrate, predict
from judge.calibration.fit import fit
from judge.core.errors import Problem
from judge.core.verdict import decide
from tests.support.scored import scored
from tests.support.simulated import CATEGORY, JUDGE, ORDINAL, YES_NO, simulate


def served(labelled, scores, rubric=ORDINAL):
    """Each judge score's verdict and who gave it, after calibrating on (judge score, human score) pairs."""
    calibration = fit(rubric, JUDGE, scored(labelled, rubric))
    assert calibration.better
    grades = [seen.grade for seen in scored([(score, score) for score in scores], rubric)]
    decided = [decide(rubric, grade) for grade in calibrate(calibration, rubric, grades)]
    return [(grade.passed, grade.decided_by) for grade in decided], calibration.reason


def test_calibrating_adds_to_a_copy_and_leaves_raw_scores_alone():
    labelled = simulate(bias=1.0)
    calibration, raw = fit(ORDINAL, JUDGE, labelled), labelled[0].grade
    [grade] = calibrate(calibration, ORDINAL, [raw])
    answer = grade.criteria["quality"]
    assert grade.calibration == calibration.id and raw.criteria["quality"].calibrated is None
    assert answer.model_copy(update={"calibrated": None}) == raw.criteria["quality"]
    chances = answer.calibrated.probabilities
    assert sum(chances.values()) == pytest.approx(1)
    assert answer.calibrated.pass_probability == pytest.approx(chances["4"] + chances["5"])
    assert answer.calibrated.score == pytest.approx(predict(calibration, ORDINAL, [raw])["quality"].expected[0])
    assert calibrate(None, ORDINAL, [grade]) == [raw]
    assert gc.isenabled()


def test_a_category_that_the_judge_confuses_is_corrected():
    pairs = [("billing", "billing"), ("bug", "bug"), ("other", "bug")] * 15
    labelled = scored(pairs, CATEGORY)
    grades = calibrate(fit(CATEGORY, JUDGE, labelled), CATEGORY, [seen.grade for seen in labelled[:3]])
    assert [grade.criteria["quality"].calibrated.score for grade in grades] == ["billing", "bug", "bug"]


@pytest.mark.parametrize(
    "change",
    [
        {"judge": "another"},
        {"rubric_version": "old"},
        {"language": "th"},
        {"error": Problem(code="timeout", message="Late.")},
    ],
)
def test_a_calibration_serves_only_its_own_judge_version_and_language(change):
    labelled = simulate(count=40, bias=1.0)
    own, other = labelled[0].grade, labelled[0].grade.model_copy(update=change)
    first, second = calibrate(fit(ORDINAL, JUDGE, labelled), ORDINAL, [other, own])
    assert first == other and second.criteria["quality"].calibrated


@pytest.mark.parametrize(
    ("question", "labelled_in", "graded_in", "is_served"),
    [
        ("Is the reply right?", None, "en", True),
        ("Is the reply right?", "en", None, True),
        ("Is the reply right?", None, "th", False),
        ("Is the reply right?", "th", None, False),
        ("คำตอบนี้ถูกต้องและครบถ้วนหรือไม่", None, "th", True),
        ("คำตอบนี้ถูกต้องและครบถ้วนหรือไม่", None, "en", False),
    ],
)
def test_an_unknown_language_counts_as_the_rubrics_own(question, labelled_in, graded_in, is_served):
    rubric = YES_NO.changed(criteria={"quality": {"question": question}})
    calibration = fit(rubric, JUDGE, simulate(rubric, 40, bias=1.0, language=labelled_in))
    [grade] = calibrate(calibration, rubric, [simulate(rubric, 1, language=graded_in)[0].grade])
    assert bool(grade.criteria["quality"].calibrated) == is_served
    assert ("unknown language count as" in calibration.reason) == (labelled_in is None)


def test_labels_on_the_top_score_alone_do_not_send_the_next_score_to_the_bottom():
    calibration = fit(ORDINAL, JUDGE, scored([(5, 5), (5, 5), (5, 5), (5, 4)] * 10))
    grades = [seen.grade for seen in scored([(4, 4), (1, 1)])]
    near, far = predict(calibration, ORDINAL, grades)["quality"].pass_probability
    assert near > 0.5 > far


def test_predictions_fall_back_to_the_judge_and_mask_what_it_did_not_score():
    english, thai = simulate(count=40, bias=1.0), simulate(count=1, language="th")[0].grade
    found = predict(fit(ORDINAL, JUDGE, english), ORDINAL, [english[0].grade, thai, None])["quality"]
    assert found.scored.tolist() == [True, True, False] and found.calibrated.tolist() == [True, False, False]
    assert found.expected[1] == thai.criteria["quality"].expected
    assert np.isfinite([found.expected, found.pass_probability]).all()


def test_a_harsh_judges_failures_are_overturned_where_reviewers_pass_them():
    verdicts, _ = served([(1, 2), (2, 3), (3, 4), (4, 5)] * 10, [1, 2, 3, 4])
    assert verdicts == [(False, "calibration")] * 2 + [(True, "calibration")] * 2


def test_no_failing_score_below_those_labelled_is_overturned():
    verdicts, _ = served([(3, 4), (3, 4), (3, 4), (3, 3), (4, 4), (4, 5), (5, 5)] * 10, [1, 2.9, 3])
    assert verdicts == [(False, "calibration"), (False, "judge"), (True, "calibration")]


def test_a_no_is_not_overturned_when_the_labels_hold_only_the_judges_yes():
    verdicts, _ = served([(True, True)] * 30 + [(True, False)] * 10, [False], YES_NO)
    assert verdicts[0][0] is False


def test_where_every_score_would_pass_the_judges_verdict_stands():
    verdicts, reason = served([(level, 5) for level in range(1, 6)] * 10, [1, 3, 4])
    assert verdicts == [(False, "judge"), (False, "judge"), (True, "judge")]
    assert "pass every judge score" in reason


def test_a_map_that_fails_only_probabilities_the_judge_never_gives_counts_as_passing_everything():
    labelled = scored([(False, True)] * 12 + [(False, False)] * 8 + [(True, True)] * 40, YES_NO)
    for seen in labelled:
        answer = seen.grade.criteria["quality"]
        answer.expected = 0.7 if answer.score else 0.4
    [grade] = calibrate(fit(YES_NO, JUDGE, labelled), YES_NO, [labelled[0].grade])
    assert grade.criteria["quality"].calibrated.pass_probability > 0.5
    assert decide(YES_NO, grade).passed is False


def test_where_every_score_would_fail_a_pass_goes_to_a_person():
    verdicts, reason = served([(level, 2) for level in range(1, 6)] * 10, [1, 5])
    assert verdicts == [(False, "judge"), (None, None)]
    assert "fail every judge score" in reason


def test_serving_loads_neither_scipy_nor_scikit_learn():
    code = "import sys, judge.calibration.apply; sys.exit(len({'scipy', 'sklearn'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
