from dataclasses import replace

import pytest

from judge.calibration.fit import fit
from judge.core.grade import CriterionGrade
from tests.support.reports import quality_of, scored_as
from tests.support.rounds import with_reviews
from tests.support.simulated import CATEGORY, JUDGE, ORDINAL, PAIR, YES_NO, simulate


@pytest.mark.parametrize("rubric", [ORDINAL, YES_NO, CATEGORY, PAIR], ids=lambda rubric: rubric.name)
@pytest.mark.parametrize(
    ("count", "quality", "trust"), [(150, 0.98, "trust"), (150, 0.0, "do_not_trust"), (10, 0.98, "too_few_reviews")]
)
def test_the_verdict_follows_the_judges_skill_and_the_evidence(rubric, count, quality, trust):
    assert quality_of(simulate(rubric, count, quality=quality), rubric).verdict.trust == trust


def test_a_lenient_judge_that_ranks_well_is_trusted_after_calibration():
    labelled = simulate(count=200, quality=0.95, bias=0.8)
    before = quality_of(labelled)
    assert before.verdict.trust == "trust_after_calibration"
    assert before.verdict.action.startswith("Fit a calibration")
    assert abs(before.calibrated_agreement.bias.value) < 0.1 < before.agreement.bias.value

    served = fit(ORDINAL, JUDGE, labelled).model_copy(update={"active": True})
    assert quality_of(labelled, calibration=served).verdict.action.startswith("Use calibrated scores")


def test_a_calibration_served_in_english_does_not_cover_thai():
    english, thai = (simulate(count=200, quality=0.95, bias=0.8, language=code) for code in ("en", "th"))
    for labelled, action in ((english, "does not cover Thai"), (english + thai, "Use calibrated scores")):
        served = fit(ORDINAL, JUDGE, labelled).model_copy(update={"active": True})
        assert action in quality_of(english + thai, calibration=served).verdict.action


def test_perfect_agreement_earns_no_trust_until_enough_failures_are_seen():
    found = quality_of(scored_as([(5, 5), (4, 4)] * 50 + [(2, 2)] * 4))
    assert found.agreement.kappa.low > 0.6
    assert found.verdict.trust == "too_few_reviews"
    assert "failed only 4" in found.verdict.summary


def test_a_judge_that_misses_failures_is_not_trusted_however_often_it_agrees():
    found = quality_of(scored_as([(True, True)] * 180 + [(True, False)] * 14 + [(False, False)] * 6, YES_NO), YES_NO)
    assert found.agreement.exact.value > 0.9
    assert found.verdict.trust == "do_not_trust"
    assert "catches only 30%" in found.verdict.summary


def test_reviewers_who_disagree_are_named_before_the_judge_is_blamed():
    verdict = quality_of(simulate(count=100, reviewers=("expert-1", "expert-2"), reviewer_noise=3)).verdict
    assert verdict.summary.startswith("Reviewers disagree with each other")
    assert "reword the question" in verdict.action


def test_a_models_labels_earn_no_trust():
    found = quality_of([with_reviews(seen, by="model") for seen in simulate(count=150, quality=0.98)])
    assert found.verdict.trust == "too_few_reviews"
    assert "a model made" in found.verdict.summary
    assert "model-labelled" in found.agreement.kappa.reason


@pytest.mark.parametrize("count", [10, 50])
def test_reviews_that_the_judge_has_not_graded_call_for_grading_not_for_more_reviews(count):
    assert quality_of([replace(seen, grade=None) for seen in simulate(count=count)]).verdict.action.startswith("Grade")


def waived(seen):
    criteria = {"quality": CriterionGrade(unscored="not_applicable")}
    return replace(seen, grade=seen.grade.model_copy(update={"criteria": criteria}))


def test_a_failure_that_the_judge_calls_not_applicable_is_a_failure_missed():
    labelled = scored_as([(True, True)] * 100 + [(False, False)] * 100, YES_NO)
    found = quality_of(labelled[:120] + [waived(seen) for seen in labelled[120:]], YES_NO)
    assert found.agreement.true_negative_rate.value == pytest.approx(0.2)
    assert found.calibrated_agreement.true_negative_rate.value == pytest.approx(0.2)
    assert found.verdict.trust == "do_not_trust"
    assert "80 of the 200 outputs that reviewers scored not applicable" in found.verdict.summary


def test_a_judge_that_calls_everything_not_applicable_needs_guidance_not_grading():
    action = quality_of([waived(seen) for seen in simulate(CATEGORY, 50)], CATEGORY).verdict.action
    assert action.startswith("Say in the guidance")
    assert "Grade" not in action


def test_when_reviewers_fail_everything_the_verdict_says_so():
    assert "reviewers have passed none" in quality_of(scored_as([(1, 1)] * 50)).verdict.summary


def test_raw_scores_that_are_merely_unproven_are_not_said_to_fall_short():
    found = quality_of(simulate(count=150, quality=0.98) + simulate(count=30, quality=0.98, language="th"))
    assert found.verdict.summary.startswith("In Thai: Raw scores are not yet shown to be good enough.")


def test_many_outputs_for_two_inputs_are_too_few():
    verdict = quality_of(simulate(count=200, quality=0.98, group_size=100)).verdict
    assert verdict.trust == "too_few_reviews"
    assert "different inputs" in verdict.summary


def test_good_english_does_not_vouch_for_random_thai():
    found = quality_of(simulate(count=400, quality=0.98) + simulate(count=50, quality=0, language="th"))
    assert found.agreement.kappa.low > 0.7
    assert {part.name: part.verdict.trust for part in found.slices} == {"en": "trust", "th": "do_not_trust"}
    assert found.verdict.trust == "do_not_trust"
    assert found.verdict.summary.startswith("Do not trust it in Thai.")
    assert found.verdict.summary.endswith("It can be trusted in English.")


def test_trust_does_not_extend_to_a_language_that_nobody_reviewed():
    english = simulate(count=150, quality=0.98)
    verdict = quality_of(english, frame=english + simulate(count=50, language="th", reviewers=())).verdict
    assert verdict.trust == "trust"
    assert verdict.summary.endswith("This is not yet shown for Thai.")


def test_a_few_reviews_in_each_of_many_languages_prove_nothing_about_any():
    codes = ("en", "th", "fr", "de", "es", "mixed")
    labelled = [seen for code in codes for seen in simulate(count=15, quality=0.98, language=code)]
    assert quality_of(labelled).verdict.trust == "too_few_reviews"


def test_one_false_alarm_among_outputs_that_all_pass_does_not_condemn_the_judge():
    found = quality_of(scored_as([(True, True)] * 199 + [(False, True)], YES_NO), YES_NO)
    assert found.agreement.kappa.value == pytest.approx(0)
    assert found.verdict.trust == "too_few_reviews"


def test_labels_picked_from_what_the_judge_passed_are_pointed_out():
    frame = simulate()
    passed = [seen for seen in frame if seen.grade.criteria["quality"].score >= 4]
    assert any("passes 100% of the reviewed" in note for note in quality_of(passed, frame=frame).notes)
    assert not any("of the reviewed" in note for note in quality_of(frame[:80], frame=frame).notes)
