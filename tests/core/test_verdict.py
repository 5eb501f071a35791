import pytest

from judge.core.grade import Grade
from judge.core.review import Review, counting, peoples_answer
from judge.core.verdict import decide
from tests.support.workspace import RUBRIC

ACCURACY = RUBRIC.scales["accuracy"]


def decided(accuracy, polite=True, **fields):
    criteria = {"accuracy": accuracy, "polite": {"score": polite, "expected": float(polite)}}
    grade = Grade(item_id="1", rubric="replies", rubric_version="v", judge="j", criteria=criteria, **fields)
    return decide(RUBRIC, grade)


def calibrated(pass_probability, **fields):
    return {"score": 3.0, "pass_probability": pass_probability, **fields}


@pytest.mark.parametrize(
    ("accuracy", "passed", "by"),
    [
        ({"score": 4}, True, "judge"),
        ({"score": 3.5}, True, "judge"),
        ({"score": 3}, False, "judge"),
        ({"score": 5, "calibrated": calibrated(0.49)}, False, "calibration"),
        ({"score": 3, "calibrated": calibrated(0.5)}, True, "calibration"),
        ({"score": 1, "calibrated": calibrated(0.9, defers_to="judge")}, False, "judge"),
        ({"score": 5, "calibrated": calibrated(0.1, defers_to="person")}, None, None),
        ({"score": 5, "calibrated": calibrated(0.9), "person": 2}, False, "person"),
        ({"score": 4, "split": True}, None, None),
        ({"unscored": "missing_field"}, None, None),
        ({"unscored": "not_applicable"}, True, "judge"),
    ],
)
def test_a_person_outranks_the_calibration_which_outranks_the_judge(accuracy, passed, by):
    grade = decided(accuracy)
    assert (grade.passed, grade.decided_by) == (passed, by)
    assert grade.status == ("needs_review" if passed is None else "graded")


def test_one_failed_criterion_fails_the_item_even_if_another_is_undecided():
    assert decided({"score": 4, "split": True}, polite=False).passed is False


def test_an_item_to_which_nothing_applies_is_neither_a_pass_nor_an_error():
    criteria = {name: {"unscored": "not_applicable"} for name in RUBRIC.criteria}
    grade = decide(RUBRIC, Grade(item_id="1", rubric="replies", rubric_version="v", judge="j", criteria=criteria))
    assert (grade.status, grade.passed, grade.score) == ("graded", None, None)


def test_the_score_is_the_mean_of_the_judges_own_expected_scores():
    assert decided({"score": 4, "expected": 4.2, "calibrated": calibrated(0.1)}).score == pytest.approx((0.8 + 1) / 2)


def test_an_error_has_no_verdict_and_no_score():
    grade = decided({"unscored": "error"}, error={"code": "timeout", "message": "Too slow."})
    assert (grade.status, grade.passed, grade.score) == ("error", None, None)


def review(score, reviewer="a", **fields):
    return Review(item_id="1", criterion="accuracy", reviewer=reviewer, score=score, **fields)


def test_the_last_blind_answer_counts():
    assert counting([review(1), review(2), review(5, blind=False)]) == [review(2)]


def test_an_explanation_given_after_seeing_the_judge_joins_the_blind_answer():
    assert counting([review(2), review(5, blind=False, critique="I misread.")]) == [review(2, critique="I misread.")]


def test_reviewers_who_split_over_passing_give_no_verdict_until_an_owner_settles_it():
    split = [review(2, "a"), review(5, "b")]
    assert peoples_answer(ACCURACY, split) is None
    assert peoples_answer(ACCURACY, [*split, review(4, "c")]) == 4
    assert peoples_answer(ACCURACY, [review(1, "owner", settles=True), *split, review(4, "c")]) == 1


def test_a_models_label_is_no_persons_verdict():
    assert peoples_answer(ACCURACY, [review(5, by="model")]) is None
