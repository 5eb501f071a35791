"""Choosing a judge: models and panels ranked by calibrated agreement and cost, on the team's own labels."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from scipy.special import stdtrit

from judge.calibration.fit import held_out_predictions
from judge.calibration.reading import example_groups
from judge.core.base import fingerprint
from judge.core.errors import BadInput, Conflict
from judge.core.estimate import Estimate
from judge.core.grade import Grade
from judge.core.item import Item
from judge.core.observation import Observation
from judge.core.plan import DEFAULT_BUDGET, Budget, Grader, Plan, grade_all
from judge.core.rubric import Rubric
from judge.core.trial import Contender, Ranking
from judge.grading.panel import combine, panel_name
from judge.refinement.candidates import is_shown, judge_candidate
from judge.refinement.trials import MAX_UNSCORED
from judge.stats.agreement import Floats
from judge.stats.columns import codes, human_answers, human_row, sampling_weights
from judge.stats.correlation import Linearised, average
from judge.stats.grouped import effective_count

MIN_LABELS = 30
NEGLIGIBLE = 0.01
"""Judges that answer alike leave so little noise in their gap that any trifle would be significant."""
_METHOD = "share of variation explained, calibrated and held out"


def plan_ranking(
    rubric: Rubric,
    models: Sequence[str],
    labelled: Sequence[Observation],
    items: Mapping[str, Item],
    budget: Budget = DEFAULT_BUDGET,
) -> Plan:
    """Panels cost nothing more: they are put together from their members' grades."""
    if not models:
        raise BadInput("name at least one model to rank")
    if (count := len(_usable(rubric, labelled, items))) < MIN_LABELS:
        raise Conflict(f"ranking judges needs {MIN_LABELS} reviewed items with their text, and there are {count}")
    calls = sum(budget.calls_per_grade(judge_candidate(rubric, [model]).rubric) for model in set(models))
    return budget.plan(count, calls, at_least=MIN_LABELS)


async def rank_judges(
    rubric: Rubric,
    models: Sequence[str],
    labelled: Sequence[Observation],
    items: Mapping[str, Item],
    grade: Grader,
    budget: Budget = DEFAULT_BUDGET,
) -> Ranking:
    """`grade` should go past the cache, because a cached grade does not say what the model costs."""
    chosen = _usable(rubric, labelled, items)[: plan_ranking(rubric, models, labelled, items, budget).items]
    texts, names = [items[seen.content_hash] for seen in chosen], list(dict.fromkeys(models))
    grades = await asyncio.gather(*(grade_all(grade, judge_candidate(rubric, [name]).rubric, texts) for name in names))
    return rank_grades(rubric, chosen, dict(zip(names, grades, strict=True)))


def rank_grades(rubric: Rubric, labelled: Sequence[Observation], grades: Mapping[str, Sequence[Grade]]) -> Ranking:
    """The same ranking from grades already in hand: for each model, one for each of `labelled`, in order."""
    costs = {model: _cost(own) for model, own in grades.items()}
    failures = {model: sum(grade.error is not None for grade in own) for model, own in grades.items()}
    able = sorted((m for m in grades if failures[m] <= MAX_UNSCORED * len(labelled)), key=lambda m: _price(costs[m]))
    # Each model alone, then panels of the cheapest two, three and so on.
    teams = [[model] for model in able] + [able[:size] for size in range(2, len(able) + 1)]
    common = [at for at in range(len(labelled)) if not any(grades[model][at].error for model in able)]
    explained = _explained(
        rubric,
        [
            [replace(labelled[at], grade=combine(rubric, [grades[m][at] for m in team])) for at in common]
            for team in teams
        ],
    )

    contenders = []
    best = max(explained, key=lambda share: share.value, default=None)
    for team, share in zip(teams, explained, strict=False):
        gap, prices = (best or share) - share, [costs[model] for model in team]
        # The best was picked from among all of them, so the level is divided as Bonferroni's.
        needed = -stdtrit(gap.freedom, 0.05 / max(len(teams) - 1, 1))
        contenders.append(
            Contender(
                name=panel_name(team),
                models=team,
                agreement=share.estimate(_METHOD),
                behind_best=None if share is best else gap.estimate("paired difference", limit=2),
                detectably_worse=bool(gap.value > max(needed * gap.error, NEGLIGIBLE)),
                unscored=min(failures[model] for model in team),
                cost_usd=None if None in prices else sum(filter(None, prices)),
            )
        )
    contenders.sort(key=lambda contender: -(contender.agreement.value or 0))
    choice, summary = _choose(contenders)
    for model in grades:
        if model not in able or not explained:
            reason = summary if model in able else f"It could not grade {failures[model]} of {len(labelled)} items."
            agreement = Estimate.undefined(reason, method=_METHOD)
            contenders.append(
                Contender(
                    name=model, models=[model], agreement=agreement, unscored=failures[model], cost_usd=costs[model]
                )
            )
    return Ranking(contenders=contenders, choice=choice, summary=summary)


def _usable(rubric: Rubric, labelled: Sequence[Observation], items: Mapping[str, Item]) -> list[Observation]:
    shown = example_groups(rubric, labelled)
    usable = [
        seen
        for seen in labelled
        if seen.content_hash in items
        and seen.group not in shown
        and not is_shown(items[seen.content_hash], rubric.examples)
        and any(human_answers(seen.reviews, name) for name in rubric.criteria)
    ]
    return sorted(usable, key=lambda seen: fingerprint(seen.content_hash))


def _explained(rubric: Rubric, teams: Sequence[Sequence[Observation]]) -> list[Linearised]:
    """For each team, 1 - error / variance, averaged over criteria. Empty if no criterion could be calibrated."""
    if not teams or not (labelled := teams[0]):
        return []
    predictions = [held_out_predictions(rubric, team) for team in teams]
    weights, groups = sampling_weights(labelled), codes(seen.group for seen in labelled)
    by_criterion, importance = [], []
    for name, scale in rubric.scales.items():
        answers = [human_row(scale, seen.reviews, name) for seen in labelled]
        rows = [at for at, row in enumerate(answers) if row and all(p[name].calibrated[at] for p in predictions)]
        human = np.array([answers[at] for at in rows])
        if len(rows) < 2 or not np.ptp(human, axis=0).any():
            continue
        shares = weights[rows] / weights[rows].sum()
        spread = ((human - shares @ human) ** 2).sum(axis=1)
        freedom = max(effective_count(shares, groups[rows]) - 3, 1)
        found = []
        for prediction in (each[name] for each in predictions):
            guess: Floats = prediction.expected[rows, None] if scale.numeric else prediction.probabilities[rows]
            loss = ((human - guess) ** 2).sum(axis=1)
            left = float(shares @ loss / (shares @ spread))
            influence = np.bincount(groups[rows], shares * (left * spread - loss), len(groups)) / (shares @ spread)
            found.append(Linearised(1 - left, influence, freedom, len(rows)))
        by_criterion.append(found)
        importance.append(rubric.criteria[name].weight or 1e-9)
    return [average(team, importance) for team in zip(*by_criterion, strict=True)]


def _cost(grades: Sequence[Grade]) -> float | None:
    paid = [grade.cost_usd for grade in grades if not grade.cached and not grade.error]
    return sum(filter(None, paid)) / len(paid) if paid and None not in paid else None


def _price(cost: float | None) -> float:
    """An unknown cost is never taken for a low one."""
    return np.inf if cost is None else cost


def _choose(ranked: Sequence[Contender]) -> tuple[str | None, str]:
    if not ranked:
        return None, "No judge can be ranked: too few items were graded, or too few reviews differ from each other."
    best = ranked[0]
    if (best.agreement.value or 0) <= 0:
        return None, "No judge predicts the reviewers better than a constant guess does. Work on the rubric first."
    close = [contender for contender in ranked if not contender.detectably_worse]
    choice = min(close, key=lambda contender: (_price(contender.cost_usd), len(contender.models)))
    priced = all(contender.cost_usd is not None for contender in close)
    caveat = "" if priced else " Some costs are unknown: set those models' prices to compare them."
    if choice.behind_best is None:
        return choice.name, f"{choice.name} agrees best, and no judge known to be cheaper comes close.{caveat}"
    merit = "simplest" if choice.cost_usd is None else "cheapest"
    return choice.name, (
        f"{choice.name} is the {merit} judge that is not detectably worse than the best, {best.name}. It explains "
        f"{choice.agreement.value:.0%} of the variation in reviews against {best.agreement.value:.0%}; on "
        f"{choice.agreement.n} items the gap could be up to {100 * (choice.behind_best.high or 0):.0f} points.{caveat}"
    )
