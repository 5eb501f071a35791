from functools import partial

import krippendorff
import numpy as np
import pytest
from scipy.stats import false_discovery_control, pearsonr, spearmanr, ttest_1samp
from sklearn.metrics import cohen_kappa_score

from judge.stats import agreement
from judge.stats.grouped import grouped_share
from judge.stats.pairs import Pairs
from judge.stats.reviewers import Ratings, alternative_annotator, colleague_pairs, severity

SCALE = np.arange(1.0, 6.0)


def noisy(rng, hidden, noise=0.8):
    return np.clip(np.round(hidden + noise * rng.normal(size=np.shape(hidden))), 1, 5)


def scores(count=120, seed=0):
    rng = np.random.default_rng(seed)
    hidden = rng.normal(3.3, 1, count)
    return noisy(rng, hidden + 0.4), noisy(rng, hidden)


def pairs(judge, human, weights=None, groups=None):
    weights = np.ones(len(judge)) if weights is None else weights
    groups = np.arange(len(judge)) if groups is None else groups
    return Pairs(judge, np.floor(judge + 0.5), human, weights, groups, SCALE, len(np.unique(groups)))


def estimate(measure, given):
    return given.estimate(measure, method="test", undefined="undefined")


def ratings(by_reviewer):
    reviewers, items = np.nonzero(~np.isnan(by_reviewer))
    return Ratings(by_reviewer[reviewers, items], reviewers, items, np.ones(len(items)), items)


@pytest.mark.parametrize(
    ("measure", "kind"), [(agreement.quadratic_kappa, "quadratic"), (agreement.unweighted_kappa, None)]
)
def test_kappa_equals_scikit_learns_with_weights_and_an_unused_level(measure, kind):
    judge, human = (np.where(side == 2, 1, side) for side in scores())
    weights = np.random.default_rng(1).uniform(1, 9, len(judge))
    theirs = cohen_kappa_score(judge, human, labels=SCALE, weights=kind, sample_weight=weights)
    assert estimate(measure, pairs(judge, human, weights)).value == pytest.approx(theirs)


@pytest.mark.parametrize(("measure", "theirs"), [(agreement.spearman, spearmanr), (agreement.pearson, pearsonr)])
def test_a_weighted_correlation_equals_scipys_on_repeated_rows(measure, theirs):
    judge, human = scores(300)
    rng = np.random.default_rng(1)
    judge, repeats = judge + rng.uniform(0, 0.4, 300), rng.integers(1, 5, 300)
    found = estimate(measure, pairs(judge, human, repeats.astype(float)))
    assert found.value == pytest.approx(theirs(np.repeat(judge, repeats), np.repeat(human, repeats)).statistic)
    assert found.low < found.value < found.high


@pytest.mark.parametrize("level", ["ordinal", "nominal"])
@pytest.mark.parametrize("reviewers", [2, 5])
def test_alpha_equals_the_krippendorff_packages_with_missing_answers(level, reviewers):
    rng = np.random.default_rng(0)
    table = noisy(rng, np.tile(rng.normal(3, 1, 60), (reviewers, 1)))
    table[rng.random(table.shape) < 0.4] = np.nan
    given = ratings(table)
    measure = partial(agreement.alpha, ordinal=level == "ordinal", answers=np.count_nonzero(given.colleagues))
    theirs = krippendorff.alpha(table, level_of_measurement=level)
    assert estimate(measure, colleague_pairs(given, SCALE)).value == pytest.approx(theirs)


def test_intervals_cover_the_truth_in_a_grouped_and_weighted_sample():
    rng = np.random.default_rng(0)
    hidden = rng.normal(3.3, 1, (4000, 1)) + rng.normal(0, 0.3, (4000, 4))
    judge, human = noisy(rng, hidden + rng.normal(0, 0.6, (4000, 1)), 0.3), noisy(rng, hidden, 0.4)
    chances = np.where(judge.mean(axis=1) < 3, 3.0, 1.0)
    kappa, exact = cohen_kappa_score(judge.ravel(), human.ravel(), weights="quadratic"), (judge == human).mean()
    covered = []
    for _ in range(200):
        drawn = rng.choice(4000, 30, p=chances / chances.sum())
        weights, groups = np.repeat(1 / chances[drawn], 4), np.repeat(np.arange(30), 4)
        given = pairs(judge[drawn].ravel(), human[drawn].ravel(), weights, groups)
        found = estimate(agreement.quadratic_kappa, given)
        share = grouped_share(given.level == given.reference, weights, groups, method="test")
        covered.append([found.low <= kappa <= found.high, share.low <= exact <= share.high])
    assert all(0.91 <= rate < 1 for rate in np.mean(covered, axis=0))


def test_copies_within_a_group_do_not_narrow_an_interval():
    judge, human = scores(40)
    once = estimate(agreement.quadratic_kappa, pairs(judge, human))
    copied = pairs(np.tile(judge, 9), np.tile(human, 9), groups=np.tile(np.arange(40), 9))
    found = estimate(agreement.quadratic_kappa, copied)
    assert (found.low, found.high) == pytest.approx((once.low, once.high))


def test_pooling_many_groups_keeps_the_width_of_the_interval():
    judge, human = scores(5000)
    found = estimate(agreement.bias, pairs(judge, human))
    assert found.high - found.low == pytest.approx(2 * 1.96 * np.std(judge - human) / np.sqrt(5000), rel=0.15)


def test_a_few_perfect_matches_do_not_prove_perfect_agreement():
    same = np.tile(SCALE, 4)
    found = estimate(agreement.quadratic_kappa, pairs(same, same))
    assert (found.value, found.high) == (1, 1)
    assert 0.5 < found.low < 0.95


def test_one_group_gives_a_value_but_no_interval():
    found = estimate(agreement.quadratic_kappa, pairs(*scores(), groups=np.zeros(120, dtype=int)))
    assert found.value > 0
    assert found.low is None
    assert "one group" in found.reason


def test_severity_is_not_fooled_by_who_got_the_bad_items():
    table = np.full((3, 40), np.nan)
    table[0], table[1, :20], table[2, 20:] = np.repeat([1, 5], 20), 1, np.tile([3, 5], 10)
    assert severity(ratings(table), 1).value == 0
    assert severity(ratings(table), 2).value == -1


@pytest.mark.parametrize("ordinal", [True, False])
@pytest.mark.parametrize(("noise", "passed"), [(0.3, True), (1.1, None), (3.0, False)])
def test_the_alternative_annotator_test_equals_its_definition(ordinal, noise, passed):
    rng = np.random.default_rng(0)
    hidden = rng.normal(3, 1, 150)
    table, judge = noisy(rng, np.tile(hidden, (5, 1))), noisy(rng, hidden, noise)
    p_values, advantages = [], []
    for reviewer, own in enumerate(table):
        rest = np.delete(table, reviewer, axis=0)
        theirs, judges = (((side - rest) ** 2 if ordinal else side != rest).sum(axis=0) for side in (own, judge))
        p_values.append(ttest_1samp(1.0 * (theirs <= judges) - (judges <= theirs), 0.2, alternative="less").pvalue)
        advantages.append(np.mean(judges <= theirs))
    given = ratings(table)
    found = alternative_annotator(given, judge[given.items], ordinal=ordinal)
    assert found.winning_rate.value == np.mean(false_discovery_control(p_values, method="by") <= 0.05)
    assert found.advantage.value == pytest.approx(np.mean(advantages))
    assert passed in (None, found.passed)


def test_two_reviewers_are_too_few_for_the_alternative_annotator_test():
    given = ratings(np.array(scores()))
    found = alternative_annotator(given, given.answers, ordinal=True)
    assert found.passed is None
    assert "3 reviewers" in found.winning_rate.reason
