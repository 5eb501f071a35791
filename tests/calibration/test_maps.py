from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from judge.calibration.apply import predict
from judge.calibration.fit import fit
from judge.calibration.maps.cumulative import Prior, posterior
from judge.core.calibration import Calibration
from tests.support.simulated import CATEGORY, JUDGE, ORDINAL, PAIR, YES_NO, simulate

FLAT = [Prior(np.zeros(2), 1e4 * np.eye(2), 1.0)]
PANEL = {"good": 0.9, "fair": 0.6, "random": 0.0}


def grades(observations):
    return [seen.grade for seen in observations]


def brier(calibration, rubric, observations):
    scale = rubric.scales["quality"]
    truth = np.eye(len(scale.levels))[[scale.levels.index(seen.reviews[0].score) for seen in observations]]
    chances = predict(calibration, rubric, grades(observations))["quality"].probabilities
    return ((chances - truth) ** 2).sum(axis=1).mean()


def regression(cuts):
    rng = np.random.default_rng(0)
    design = rng.normal(size=(2000, 2))
    return design, np.searchsorted(cuts, design @ [1.0, -0.5] + rng.logistic(size=2000))


def test_two_levels_give_scikit_learns_logistic_regression():
    design, level = regression([0.4])
    slopes, _, cuts = posterior(design, level, np.ones(2000), 2, FLAT)
    theirs = LogisticRegression(alpha=1e-4).fit(design, level)
    assert [*slopes, -cuts[0]] == pytest.approx([*theirs.coef_[0], *theirs.intercept_], abs=0.005)


def test_more_levels_give_the_maximum_that_a_general_optimiser_finds():
    design, level = regression([-1, 0, 2])

    def surprise(point):
        cuts, quality = np.array([-np.inf, *np.sort(point[2:]), np.inf]), design @ point[:2]
        return -np.log(expit(cuts[level + 1] - quality) - expit(cuts[level] - quality)).mean()

    slopes, _, cuts = posterior(design, level, np.ones(2000), 4, FLAT)
    assert [*slopes, *cuts] == pytest.approx(minimize(surprise, [0, 0, -2, 0, 2]).x, abs=0.01)


def test_the_labels_choose_between_priors():
    design, level = regression([0.0])
    right, wrong = Prior(np.array([1, -0.5]), 1e-4 * np.eye(2), 0.01), Prior(np.zeros(2), 1e-4 * np.eye(2), 0.99)
    assert posterior(design, level, np.ones(2000), 2, [wrong, right])[0] == pytest.approx([1, -0.5], abs=0.02)


@pytest.mark.parametrize("rubric", [ORDINAL, YES_NO, CATEGORY, PAIR], ids=lambda rubric: rubric.name)
@pytest.mark.parametrize("judge", [{}, {"probabilities": False}, {"panel": PANEL}], ids=["odds", "plain", "panel"])
def test_every_kind_of_criterion_and_judge_gains_from_twenty_labels(rubric, judge):
    labelled, fresh = (simulate(rubric, 400, seed=seed, bias=1.0, quality=0.8, **judge) for seed in (1, 2))
    few, many = (Calibration.model_validate_json(fit(rubric, JUDGE, labelled[:n]).model_dump_json()) for n in (20, 400))
    assert few.better
    assert max(brier(few, rubric, fresh), brier(many, rubric, fresh)) < 0.9 * brier(None, rubric, fresh)


def test_more_labels_help_more():
    fresh = simulate(count=500, seed=99, bias=1.0)
    samples = [simulate(seed=seed, bias=1.0) for seed in range(5)]
    few, many = ([brier(fit(ORDINAL, JUDGE, each[:n]), ORDINAL, fresh) for each in samples] for n in (20, 200))
    assert np.mean(many) < np.mean(few) - 0.02


def test_pass_probabilities_come_true():
    calibration = fit(ORDINAL, JUDGE, simulate(count=600, bias=0.8, quality=0.7))
    fresh = simulate(count=2000, seed=1, bias=0.8, quality=0.7)
    chance = predict(calibration, ORDINAL, grades(fresh))["quality"].pass_probability
    passed = np.array([seen.reviews[0].score >= 4 for seen in fresh])
    for part in np.array_split(np.argsort(chance), 4):
        assert passed[part].mean() == pytest.approx(chance[part].mean(), abs=0.07)


def test_a_panel_leans_on_its_best_member():
    curves = fit(ORDINAL, JUDGE, simulate(count=300, panel=PANEL)).maps[0].map.curves
    rise = {curve.member: curve.effects[-1] - curve.effects[0] for curve in curves}
    assert rise["good"] > 2 * rise["fair"] and rise["good"] > 5 * abs(rise["random"])


def test_a_judge_that_reads_the_scale_backwards_is_turned_round():
    calibration = fit(ORDINAL, JUDGE, simulate(count=60, quality=-0.9))
    fresh = simulate(seed=1, quality=-0.9)
    expected = predict(calibration, ORDINAL, grades(fresh))["quality"].expected
    assert np.corrcoef(expected, [seen.reviews[0].score for seen in fresh])[0, 1] > 0.7


def test_probabilities_crowded_against_one_still_tell_items_apart():
    labelled, fresh = (simulate(YES_NO, 400, seed=seed, bias=1.6) for seed in (0, 1))
    chance = predict(fit(YES_NO, JUDGE, labelled), YES_NO, grades(fresh))["quality"].pass_probability
    said = np.array([seen.grade.criteria["quality"].expected for seen in fresh])
    assert chance[said > 1 - 1e-8].mean() - chance[(said > 0.99) & (said < 0.9999)].mean() > 0.4


def test_a_scale_of_a_hundred_levels_is_calibrated_from_few_labels():
    rubric = ORDINAL.changed(criteria={"quality": {"question": "How good?", "levels": {0: "Bad", 100: "Good"}}})
    calibration = fit(rubric, JUDGE, simulate(rubric, 30, bias=1.0, probabilities=False))
    fresh = simulate(rubric, seed=1, bias=1.0, probabilities=False)
    human = np.array([seen.reviews[0].score for seen in fresh])
    assert np.mean((predict(calibration, rubric, grades(fresh))["quality"].expected - human) ** 2) < human.var() / 2


def test_the_producing_model_and_tags_change_nothing():
    labelled = simulate(bias=0.5)
    telling = [
        replace(seen, item=seen.item.model_copy(update={"model": f"m{seen.reviews[0].score}", "tags": ["x"]}))
        for seen in labelled
    ]
    assert fit(ORDINAL, JUDGE, telling).maps == fit(ORDINAL, JUDGE, labelled).maps
