from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from judge.calibration.fit import fit
from judge.calibration.frame import describe
from judge.calibration.quality import overall_quality, quality_difference, reviews_needed, round_quality
from judge.calibration.rounds import draw_described
from judge.core.estimate import Estimate
from judge.core.round import Design
from tests.support.rounds import answered, as_round, open_round, with_reviews
from tests.support.simulated import CATEGORY, JUDGE, ORDINAL, PAIR, YES_NO, simulate

FRAME = simulate(count=400, bias=0.8)
ROUND = open_round(ORDINAL, FRAME)
ANSWERS = answered(ROUND, FRAME)
THAI = simulate(count=200, language="th", quality=0, shift=-1.5)


def quality(observations, drawn=ROUND, within=None):
    return round_quality(ORDINAL, "quality", drawn, observations, within)


def human_mean(observations):
    return np.mean([np.mean([review.score for review in seen.reviews]) for seen in observations])


def covers(estimate, truth):
    return estimate.low <= truth <= estimate.high


def skipped(seen, why):
    return with_reviews(seen, score=None, skipped=why)


def is_thai(item):
    return item.language == "th"


@pytest.mark.parametrize(("calibrated", "done"), [(False, 50), (True, 50), (True, 25)])
def test_rounds_are_unbiased_cover_and_beat_random_reviews_even_with_a_stale_calibration(calibrated, done):
    week = FRAME + THAI[:40]
    calibrations = {JUDGE: fit(ORDINAL, JUDGE, simulate(seed=1, bias=-0.5))} if calibrated else {}
    frame, truth, estimates = describe(ORDINAL, week, calibrations), human_mean(week), []
    for seed in range(200):
        drawn = as_round(ORDINAL, *draw_described(week, frame, population=440, size=50, seed=seed), 440)
        estimates.append(quality(answered(drawn, week)[:done], drawn).mean)
    errors = np.array([estimate.value - truth for estimate in estimates])
    assert abs(errors.mean()) < 0.3 * errors.std()
    assert np.mean([covers(estimate, truth) for estimate in estimates]) >= 0.92
    assert np.mean(errors**2) < 0.6 * np.var([seen.reviews[0].score for seen in week]) / done


@pytest.mark.parametrize(
    "changes", [{"round_id": None}, {"round_id": "other"}, {"by": "model"}, {"blind": False}, {"settles": True}]
)
def test_only_the_rounds_own_blind_human_answers_count(changes):
    found = quality([with_reviews(seen, **changes) for seen in ANSWERS])
    assert (found.mean.value, found.mean.n, found.unanswered) == (None, 0, 50)
    assert "No reviewer" in found.mean.reason


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.sampled_from([1, 2, 4, 5, "not_applicable", "cannot_judge", None]), max_size=8), st.booleans())
def test_whatever_the_answers_figures_are_on_the_scale_or_say_why_not(answers, sliced):
    week, within = FRAME[:6] + THAI[:4], is_thai if sliced else None
    drawn = open_round(ORDINAL, week, size=8)
    observations = [
        skipped(seen, answer) if isinstance(answer, str) else with_reviews(seen, score=answer)
        for seen, answer in zip(answered(drawn, week), answers, strict=False)
        if answer
    ]
    overall = [overall_quality(ORDINAL, "quality", rounds, observations, week, 10, within) for rounds in ([drawn], [])]
    for found in (quality(observations, drawn, within), *overall):
        if found.mean.value is None:
            assert found.mean.reason
        else:
            assert 1 <= found.mean.low <= found.mean.value <= found.mean.high <= 5
            assert 0 <= found.pass_rate.low <= found.pass_rate.value <= found.pass_rate.high <= 1


def test_a_finished_census_gives_the_plain_mean():
    census = open_round(ORDINAL, FRAME[:40])
    assert quality(answered(census, FRAME), census).mean.value == pytest.approx(human_mean(FRAME[:40]), abs=1e-12)


def test_one_review_gives_the_whole_scale():
    mean = quality(ANSWERS[:1]).mean
    assert (mean.value, mean.low, mean.high) == (ANSWERS[0].reviews[0].score, 1, 5)


@pytest.mark.parametrize("score", [1, 3, 5])
def test_unanimous_reviews_still_leave_doubt(score):
    found = quality([with_reviews(seen, score=score) for seen in ANSWERS])
    assert found.mean.value == score
    assert 1 <= found.mean.low < found.mean.high - 0.1 < found.mean.high <= 5
    assert found.pass_rate.high - found.pass_rate.low > 0.06


def test_an_item_reviewed_twice_counts_once_by_the_mean_of_its_answers():
    def scored(*scores):
        first = ANSWERS[0].reviews[0]
        reviews = [first.model_copy(update={"score": score, "reviewer": str(score)}) for score in scores]
        return quality([replace(ANSWERS[0], reviews=reviews), *ANSWERS[1:]]).mean

    assert (scored(1, 5).value, scored(1, 5).n) == (pytest.approx(scored(3).value), 50)


def test_the_judge_makes_up_for_reviewers_who_skip_the_items_it_found_bad():
    answers = [skipped(seen, "cannot_judge") if seen.grade.criteria["quality"].score < 3 else seen for seen in ANSWERS]
    plain = human_mean([seen for seen in answers if seen.reviews[0].score])
    assert abs(quality(answers).mean.value - human_mean(FRAME)) < abs(plain - human_mean(FRAME)) / 2


def test_items_to_which_the_criterion_does_not_apply_leave_the_population():
    answers = [skipped(seen, "not_applicable") if seen.reviews[0].score < 3 else seen for seen in ANSWERS]
    found = quality(answers)
    assert found.mean.value == pytest.approx(human_mean([seen for seen in answers if seen.reviews[0].score]))
    assert found.not_applicable == 50 - found.mean.n > 0


def test_nothing_is_inferred_about_a_language_that_nobody_could_read():
    drawn = open_round(ORDINAL, FRAME + THAI)
    answers = [skipped(seen, "cannot_judge") if is_thai(seen.item) else seen for seen in answered(drawn, FRAME + THAI)]
    mean = quality(answers, drawn).mean
    assert covers(mean, human_mean(FRAME + THAI))
    assert "language" in mean.reason
    assert quality(answers, drawn, is_thai).mean.value is None


def test_a_language_whose_reviewer_is_behind_keeps_its_weight():
    drawn = open_round(ORDINAL, FRAME + THAI)
    answers = [with_reviews(seen, score=1 if is_thai(seen.item) else 4) for seen in answered(drawn, FRAME + THAI)]
    answers.sort(key=lambda seen: is_thai(seen.item))
    assert quality(answers[:-12], drawn).mean.value == pytest.approx(3, abs=0.1)


def test_a_round_still_gives_figures_without_its_design_or_an_erased_item():
    assert quality(ANSWERS, ROUND.model_copy(update={"design": Design()})).mean.value == pytest.approx(
        human_mean(ANSWERS)
    )
    assert quality(ANSWERS[1:], ROUND.model_copy(update={"items": ROUND.items[1:]})).mean.value == pytest.approx(
        quality(ANSWERS[1:]).mean.value
    )


def test_each_kind_of_criterion_gets_the_figures_that_it_has():
    def of(rubric):
        frame = simulate(rubric, 200)
        drawn = open_round(rubric, frame)
        return round_quality(rubric, "quality", drawn, answered(drawn, frame)), [
            seen.reviews[0].score for seen in frame
        ]

    found, scores = of(CATEGORY)
    assert found.mean.value is None and "Categories" in found.mean.reason
    assert sum(share.value for share in found.shares.values()) == pytest.approx(1)
    assert covers(found.shares["bug"], scores.count("bug") / 200)
    found, scores = of(PAIR)
    assert covers(found.mean, (scores.count("a") + scores.count("tie") / 2) / 200)
    assert found.pass_rate.value is None
    found, scores = of(YES_NO)
    assert found.mean == found.pass_rate
    assert covers(found.mean, np.mean(scores))


def test_the_difference_between_two_models_is_found():
    week = simulate(seed=1, model="new", shift=0.7) + simulate(seed=2, model="old", shift=-0.7)
    drawn = open_round(ORDINAL, week)
    new, old = (
        quality(answered(drawn, week), drawn, lambda item, model=model: item.model == model).mean
        for model in ("new", "old")
    )
    difference = quality_difference(new, old)
    assert difference.low > 0
    assert covers(difference, human_mean(week[:200]) - human_mean(week[200:]))
    assert quality_difference(new, Estimate.undefined("None yet.", method="any")).reason == "None yet."


def test_halving_an_interval_takes_four_times_the_reviews():
    estimate = Estimate(value=3, low=2.5, high=3.5, n=50, method="any")
    assert [reviews_needed(estimate, wanted) for wanted in (0.25, 0.5, 2, 0)] == [150, 0, 0, None]
    assert reviews_needed(Estimate.undefined("None yet.", method="any"), 0.1) is None


def test_rounds_are_pooled_by_their_populations():
    later = open_round(ORDINAL, THAI, round_id="later")
    answers = ANSWERS + answered(later, THAI)
    mean = overall_quality(ORDINAL, "quality", [ROUND, later], answers, FRAME + THAI, 600).mean
    assert mean.value == pytest.approx((2 * quality(ANSWERS).mean.value + quality(answers, later).mean.value) / 3)
    assert (mean.n, mean.reason) == (100, None)
    assert "400 of 600" in overall_quality(ORDINAL, "quality", [ROUND, later], ANSWERS, FRAME + THAI, 600).mean.reason


def test_the_first_review_of_a_week_does_not_swing_the_pooled_figure():
    later = open_round(ORDINAL, THAI, round_id="later")
    first = answered(later, THAI)[:1]
    mean = overall_quality(ORDINAL, "quality", [ROUND, later], ANSWERS + first, FRAME + THAI, 600).mean
    assert mean.value == pytest.approx(quality(ANSWERS).mean.value)
    assert "400 of 600" in mean.reason
    assert overall_quality(ORDINAL, "quality", [later], first, THAI, 200).mean.n == 1


def test_skips_do_not_begin_a_round():
    later = open_round(ORDINAL, THAI, round_id="later")
    first, *others = answered(later, THAI)[:12]
    answers = [*ANSWERS, first, *(skipped(seen, "cannot_judge") for seen in others)]
    mean = overall_quality(ORDINAL, "quality", [ROUND, later], answers, FRAME + THAI, 600).mean
    assert mean.value == pytest.approx(quality(ANSWERS).mean.value)


def test_a_slice_that_only_the_newest_round_has_reviewed_has_a_figure():
    later = open_round(ORDINAL, THAI, round_id="later")
    answers = ANSWERS + answered(later, THAI)[:5]
    assert overall_quality(ORDINAL, "quality", [ROUND, later], answers, FRAME + THAI, 600, is_thai).mean.n == 5


def test_a_half_done_round_keeps_its_weight_in_a_slice():
    week = simulate(count=400, seed=1)
    later = open_round(ORDINAL, week, round_id="later")
    answers = [with_reviews(seen, score=1) for seen in ANSWERS]
    answers += [with_reviews(seen, score=5) for seen in answered(later, week)[:10]]
    found = overall_quality(ORDINAL, "quality", [ROUND, later], answers, [], 800, lambda item: not is_thai(item))
    assert found.mean.value == pytest.approx(3)


def test_hand_picked_labels_are_corrected_by_the_judge_and_say_what_they_are():
    picked = [seen for seen in FRAME if seen.grade.criteria["quality"].score < 4][:60] + FRAME[-20:]
    picked = list({seen.content_hash: with_reviews(seen, by="model") for seen in picked}.values())
    mean = overall_quality(ORDINAL, "quality", [], picked, FRAME, 400).mean
    assert abs(mean.value - human_mean(FRAME)) < abs(human_mean(picked) - human_mean(FRAME)) / 3
    assert "not a probability sample" in mean.reason and "model-labelled" in mean.reason


@pytest.mark.parametrize("frame_size", [30, 120])
def test_with_every_item_labelled_it_is_the_plain_mean(frame_size):
    everything = simulate(count=120, reviewers=("expert-1", "expert-2"), group_size=4)
    mean = overall_quality(ORDINAL, "quality", [], everything, everything[:frame_size], 120).mean
    assert (mean.value, mean.n, mean.reason) == (pytest.approx(human_mean(everything)), 120, None)


def test_a_slice_of_imported_labels_uses_its_own_items_alone():
    mean = overall_quality(ORDINAL, "quality", [], FRAME[:50] + THAI[:30], FRAME + THAI, 600, is_thai).mean
    assert mean == overall_quality(ORDINAL, "quality", [], THAI[:30], THAI, 200).mean


def test_english_labels_vouch_for_no_thai_output():
    mean = overall_quality(ORDINAL, "quality", [], FRAME[:100], FRAME + THAI, 600).mean
    assert mean.low < human_mean(FRAME + THAI) < mean.high
    assert "About 33% of the outputs are in a language that has no answer" in mean.reason


def test_outputs_too_short_to_tell_are_no_unread_language():
    mean = overall_quality(ORDINAL, "quality", [], FRAME[:100], FRAME + simulate(language=None), 600).mean
    assert "language" not in mean.reason
