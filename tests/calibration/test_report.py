from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import spearmanr
from sklearn.metrics import cohen_kappa_score, confusion_matrix, recall_score

from judge.core.errors import BadInput
from judge.core.grade import CriterionGrade
from judge.core.item import Item
from judge.core.report import Report, kappa_gate
from judge.core.round import Design, Draw
from judge.core.rubric import Rubric
from tests.support.reports import quality_of, report_on, scored_as, with_item
from tests.support.rounds import answered, as_round, open_round, with_reviews
from tests.support.simulated import CATEGORY, ORDINAL, PAIR, YES_NO, simulate

RUBRICS = pytest.mark.parametrize("rubric", [ORDINAL, YES_NO, CATEGORY, PAIR], ids=lambda rubric: rubric.name)


def rows(observations):
    found = [(seen.grade.criteria["quality"].score, review.score) for seen in observations for review in seen.reviews]
    return [np.array(column) for column in zip(*found, strict=True)]


def kappa(observations, weights=None):
    return cohen_kappa_score(*rows(observations), labels=range(1, 6), weights="quadratic", sample_weight=weights)


def uneven_round(frame):
    """Low scores are ten times as likely to be drawn."""
    chances = [0.5 if seen.grade.criteria["quality"].score < 3 else 0.05 for seen in frame]
    draws = [Draw(item_id=seen.item.item_id, probability=chance) for seen, chance in zip(frame, chances, strict=True)]
    return as_round(ORDINAL, draws, Design(), 1000), 1 / np.array(chances)


@RUBRICS
def test_kappa_and_confusion_equal_scikit_learns_on_the_same_rows(rubric):
    labelled = simulate(rubric, 80, reviewers=("expert-1", "expert-2"), quality=0.7)
    judge, human = rows(labelled)
    levels = list(rubric.scales["quality"].levels)
    found = quality_of(labelled, rubric).agreement
    weights = "quadratic" if rubric is ORDINAL else None
    assert found.kappa.value == pytest.approx(cohen_kappa_score(judge, human, labels=levels, weights=weights))
    assert found.kappa.n == 160
    assert found.exact.value == pytest.approx(np.mean(judge == human))
    assert found.confusion.counts == confusion_matrix(human, judge, labels=levels).tolist()


def test_fractions_are_rounded_half_up_for_kappa_and_kept_for_spearman():
    pairs = [(2.5, 3), (4.5, 5), (1.2, 1), (3.4, 4), (3.5, 3), (2.6, 2), (4.9, 4), (1.5, 4)]
    judge, human = np.transpose(pairs)
    rounded = np.array([3, 5, 1, 3, 4, 3, 5, 2])
    found = quality_of(scored_as([(float(one), int(other)) for one, other in pairs])).agreement
    assert found.kappa.value == pytest.approx(cohen_kappa_score(rounded, human, weights="quadratic"))
    assert found.spearman.value == pytest.approx(spearmanr(judge, human).statistic)
    assert found.bias.value == pytest.approx(np.mean(judge - human))
    assert found.within_one.value == 7 / 8
    assert found.true_positive_rate.value == pytest.approx(recall_score(human >= 4, rounded >= 4))
    assert found.true_negative_rate.value == pytest.approx(recall_score(human < 4, rounded < 4))


def test_a_round_uses_its_own_weights_and_only_its_own_reviews():
    frame = simulate(count=60, quality=0.6, bias=-0.5)
    week, weights = uneven_round(frame)
    counted = answered(week, frame)
    stray = [
        replace(seen, reviews=[*seen.reviews, *other.reviews]) for seen, other in zip(counted, frame[::-1], strict=True)
    ]
    found = quality_of(stray + simulate(seed=1, quality=0), rounds=[week], round=week)
    assert found.agreement.kappa.value == pytest.approx(kappa(frame, weights))
    assert found.agreement.kappa.value != pytest.approx(kappa(frame), abs=0.01)
    assert found.agreement.kappa.reason is None
    assert found.judge_mean.value == pytest.approx(np.average(rows(frame)[0], weights=weights))
    assert (found.labels.in_rounds, found.labels.imported) == (60, 0)
    assert found.history[0].kappa == found.agreement.kappa


def test_among_imported_labels_a_rounds_reviews_count_once_on_average_and_the_figures_say_so():
    frame, imported = simulate(count=60, quality=0.6), simulate(count=40, seed=1)
    week, weights = uneven_round(frame)
    report = report_on(answered(week, frame) + imported, rounds=[week])
    found = report.criteria["quality"]
    assert found.agreement.kappa.value == pytest.approx(kappa(frame + imported, [*weights / weights.mean(), *[1] * 40]))
    assert "not a probability sample" in found.agreement.kappa.reason
    assert "40 of 100" in found.notes[0]
    assert "only those from rounds are a random sample" in report.basis


def test_when_everything_passes_agreement_is_total_but_kappa_is_undefined_and_no_gate_passes():
    report = report_on(scored_as([(True, True)] * 20, YES_NO), YES_NO)
    found = report.criteria["quality"]
    assert found.agreement.exact.value == 1
    assert found.agreement.exact.low < 0.9
    assert found.agreement.kappa.value is None
    assert "luck" in found.agreement.kappa.reason
    assert found.verdict.trust == "too_few_reviews"
    assert "failed none" in found.verdict.summary
    assert kappa_gate(report, -1).outcome == "cannot_tell"


def test_the_gate_passes_fails_or_cannot_tell():
    report = report_on(simulate(count=100))
    assert [kappa_gate(report, floor).exit_status for floor in (0.6, 0.95)] == [0, 1]
    assert kappa_gate(report_on(scored_as([(1, 1), (5, 5)])), 0.6).exit_status == 3
    with pytest.raises(BadInput, match="choose from quality"):
        kappa_gate(report, 0.6, ["qualty"])
    with pytest.raises(BadInput, match="between -1 and 1"):
        kappa_gate(report, float("nan"))


@RUBRICS
@pytest.mark.parametrize("count", [0, 1, 30])
def test_a_report_is_strict_json_and_the_same_each_time(rubric, count):
    labelled = simulate(rubric, 30, reviewers=("expert-1", "expert-2", "expert-3"))[:count]
    first, second = report_on(labelled, rubric), report_on(labelled, rubric)
    assert first.criteria == second.criteria
    assert Report.model_validate_json(first.model_dump_json()) == first


def test_a_rubric_of_checks_alone_has_a_report_but_passes_no_gate():
    report = report_on([], Rubric(name="checks", checks=[{"type": "contains", "value": "x"}]))
    assert kappa_gate(report, 0.5).outcome == "cannot_tell"


def test_errors_skips_and_last_words_are_counted_but_left_out_of_agreement():
    good, others = simulate(count=30), simulate(count=4, seed=1)
    failed = others[0].grade.model_copy(update={"criteria": {"quality": CriterionGrade(unscored="error")}})
    others = [
        replace(others[0], grade=failed),
        replace(others[1], grade=None),
        with_reviews(others[2], score=None, skipped="rubric_unclear"),
        with_reviews(others[3], settles=True),
    ]
    found = quality_of(good + others, unconfirmed={"quality": 7})
    assert found.agreement.kappa.value == pytest.approx(kappa(good))
    labels = found.labels
    assert (labels.reviews, labels.not_scored, labels.rubric_unclear, labels.unconfirmed) == (32, 2, 1, 7)
    assert len(found.notes) == 4


def test_the_judge_is_not_tested_on_the_groups_of_its_own_examples():
    labelled = simulate(count=40, group_size=2)
    labelled[2] = replace(labelled[2], content_hash=Item(output="Hello").content_hash)
    examples = [{"item_id": labelled[0].item.item_id}, {"output": "Hello"}]
    found = quality_of(labelled, ORDINAL.changed(examples=[each | {"scores": {"quality": 3}} for each in examples]))
    assert found.agreement.kappa.value == pytest.approx(kappa(labelled[4:]))
    assert found.labels.examples == 4


def test_reviewers_are_compared_with_each_other_and_models_are_not_reviewers():
    labelled = simulate(count=80, reviewers=("expert-1", "expert-2", "expert-3", "bot"), severity={"expert-3": 0.6})
    for seen in labelled:
        seen.reviews[-1].by = "model"
    found = quality_of(labelled).reviewers
    assert (found.count, found.shared_items, found.kappa.n) == (3, 80, 80)
    assert [each.reviewer for each in found.severity if each.offset.high < 0] == ["expert-3"]
    assert found.alternative_annotator.passed is not None


def test_each_slice_has_its_own_figures_or_is_too_few_to_tell():
    good, random = simulate(count=60, model="old"), simulate(count=60, seed=1, quality=0, model="new")
    good[:5] = [with_item(seen, tags=["vip", "vip"]) for seen in good[:5]]
    unreviewed = simulate(count=5, language="th", reviewers=())
    slices = {part.name: part for part in quality_of(good + random, frame=good + random + unreviewed).slices}
    assert slices["old"].kappa.value == pytest.approx(kappa(good))
    assert slices["new"].kappa.value == pytest.approx(kappa(random))
    assert [(name, part.items) for name, part in slices.items() if part.too_few] == [("th", 0), ("vip", 5)]
    assert slices["vip"].kappa.value is None
    assert slices["vip"].kappa.reason.startswith("Too few to tell")


def test_a_tag_for_every_item_does_not_swamp_the_report():
    found = quality_of([with_item(seen, tags=[seen.content_hash]) for seen in simulate(count=50)])
    assert sum(part.by == "tag" for part in found.slices) == 20
    assert "only the 20" in found.notes[-1]


def test_a_better_model_shows_as_a_difference_in_human_scores():
    [found] = quality_of(simulate(count=90, model="old") + simulate(count=80, seed=1, shift=1, model="new")).differences
    assert (found.model, found.baseline) == ("new", "old")
    assert found.mean.low > 0
    assert found.pass_rate.low > 0


def test_a_round_says_how_long_it_takes_and_what_more_precision_would_cost():
    frame = simulate(count=400)
    week = open_round(ORDINAL, frame)
    done = [with_reviews(seen, seconds=30.0) for seen in answered(week, frame)[:40]]
    done[0].reviews[0].seconds = 3600.0
    report = report_on(done, frame=frame, rounds=[week], round=week)
    assert (report.round.reviewed, report.round.drawn, report.round.minutes) == (40, 50, 25)
    coarse, fine = (each for each in report.criteria["quality"].precision if each.figure == "pass_rate")
    assert coarse.margin > fine.margin
    assert coarse.more_reviews < fine.more_reviews


def test_the_worst_disagreements_come_first_with_both_sides_words():
    labelled = scored_as([(3, 3), (2, 4), (1, 5), (5, 1)])
    labelled[3].reviews[0].critique = "It invents a refund."
    found = quality_of(labelled).disagreements
    assert [each.judge_score for each in found] == [5, 1, 2]
    assert (found[0].reason, found[0].answers[0].critique) == ("The judge's reason.", "It invents a refund.")
