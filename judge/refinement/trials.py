"""Gathering a trial's evidence, round by round, until the candidate is recommended or rejected."""

from collections.abc import Mapping, Sequence

from scipy.special import ndtr

from judge.core.errors import Conflict
from judge.core.grade import Grade
from judge.core.item import Item
from judge.core.observation import Observation
from judge.core.plan import DEFAULT_BUDGET, Budget, Grader, Plan, grade_all
from judge.core.rubric import Rubric
from judge.core.trial import Answers, Evidence, Look, Trial
from judge.refinement.candidates import is_shown
from judge.refinement.comparison import MIN_GROUPS, MIN_ITEMS, Sides, compare
from judge.stats.columns import human_row, judge_row, sampling_weights
from judge.stats.correlation import average
from judge.stats.sequential import critical_value

MAX_UNSCORED = 0.1
"""A candidate that fails on more than this share of items might look good only because it skips the hard ones."""


def plan_trial(
    trial: Trial,
    active: Rubric,
    labelled: Sequence[Observation],
    items: Mapping[str, Item],
    budget: Budget = DEFAULT_BUDGET,
) -> Plan:
    return budget.plan(len(_gradable(trial, active, labelled, items)), budget.calls_per_grade(trial.candidate.rubric))


async def advance_trial(
    trial: Trial,
    active: Rubric,
    labelled: Sequence[Observation],
    items: Mapping[str, Item],
    grade: Grader,
    budget: Budget = DEFAULT_BUDGET,
) -> Trial:
    """Grade, with the candidate, the labelled items that the trial has not counted yet, and take one more look.

    `labelled` carries the active version's grades, and `items` the texts by content hash. An item counts once, with
    the reviews it has then, so leave out a round that is still being reviewed.
    """
    count = plan_trial(trial, active, labelled, items, budget).items
    chosen = _gradable(trial, active, labelled, items)[:count]
    grades = await grade_all(grade, trial.candidate.rubric, (items[o.content_hash] for o in chosen))
    if trial.candidate.rubric.judge == active.judge and active.judge.mode == "first":
        # A fallback's answer would compare two models, where the trial is of two wordings.
        grades = [
            new if old.grade and new.judge == old.grade.judge else new.model_copy(update={"criteria": {}})
            for old, new in zip(chosen, grades, strict=True)
        ]
    return add_evidence(trial, active, chosen, grades)


def add_evidence(trial: Trial, active: Rubric, labelled: Sequence[Observation], grades: Sequence[Grade]) -> Trial:
    """The same look, from the candidate's grades already in hand: one for each of `labelled`, in order."""
    grade_of = {id(observation): grade for observation, grade in zip(labelled, grades, strict=True)}
    fresh = _uncounted(trial, active, labelled)
    if not fresh:
        return trial
    evidence, unscored = list(trial.evidence), set(trial.unscored)
    for observation, weight in zip(fresh, sampling_weights(fresh), strict=True):
        if answers := _answers(trial, active, observation, grade_of[id(observation)]):
            unscored.discard(observation.content_hash)
            evidence.append(
                Evidence(
                    item_id=observation.item.item_id or observation.content_hash,
                    content_hash=observation.content_hash,
                    group=observation.group,
                    weight=weight,
                    criteria=answers,
                )
            )
        else:
            unscored.add(observation.content_hash)
    return _look(trial.model_copy(update={"evidence": evidence, "unscored": sorted(unscored)}), active)


def _uncounted(trial: Trial, active: Rubric, labelled: Sequence[Observation]) -> list[Observation]:
    if trial.status != "open":
        return []
    if active.version != trial.active_version:
        raise Conflict("the active version has changed since this trial opened: put the candidate on a new trial")
    counted = {(entry.item_id, entry.content_hash) for entry in trial.evidence}
    excluded = set(trial.excluded_groups)
    return [
        observation
        for observation in labelled
        if (observation.item.item_id, observation.content_hash) not in counted
        and observation.group not in excluded
        and any(
            judge_row(active.scales[name], observation.grade, name)
            and human_row(active.scales[name], observation.reviews, name)
            for name in trial.criteria
        )
    ]


def _gradable(
    trial: Trial, active: Rubric, labelled: Sequence[Observation], items: Mapping[str, Item]
) -> list[Observation]:
    """Items that the candidate failed on come last, so that they cannot use up every round's budget."""
    examples, failed = [*active.examples, *trial.candidate.rubric.examples], set(trial.unscored)
    with_text = [
        observation
        for observation in _uncounted(trial, active, labelled)
        if observation.content_hash in items and not is_shown(items[observation.content_hash], examples)
    ]
    return sorted(with_text, key=lambda observation: (observation.content_hash in failed, observation.content_hash))


def _answers(trial: Trial, active: Rubric, observation: Observation, grade: Grade) -> dict[str, Answers]:
    answers = {}
    for name in trial.criteria:
        scale = active.scales[name]
        human = human_row(scale, observation.reviews, name)
        before, after = judge_row(scale, observation.grade, name), judge_row(scale, grade, name)
        if human and before and after:
            answers[name] = Answers(human=human, active=before, candidate=after)
    return answers


def _look(trial: Trial, active: Rubric) -> Trial:
    count = len(trial.evidence)
    if trial.looks and trial.looks[-1].items == count:
        return trial
    compared = {name: found for name in trial.criteria if (found := compare(trial.evidence, name, active.scales[name]))}
    if not compared:
        summary = (
            f"Too little to compare yet: {count} usable items. It takes {MIN_ITEMS}, from {MIN_GROUPS} different "
            "inputs, with reviews that are not all the same."
        )
        return trial.model_copy(update={"summary": summary + _failures(trial)})

    weights = [trial.criteria[name] for name in compared]
    sides = Sides(*(average(side, weights) for side in zip(*(found.sides for found in compared.values()), strict=True)))
    needed = critical_value((*((look.items, look.error_rate) for look in trial.looks), (count, trial.error_rate)))
    look = Look(items=count, error_rate=trial.error_rate, z=sides.gain.z, needed=needed)
    reliable = len(trial.unscored) <= MAX_UNSCORED * (count + len(trial.unscored))
    if look.z >= needed and sides.candidate.value > 0 and reliable:
        status, verdict = "recommended", "Recommended: the candidate follows the reviewers better"
    elif look.z <= -needed:
        status, verdict = "rejected", "Rejected: the candidate follows the reviewers less well"
    else:
        status, verdict = "open", "Undecided, so it stays on trial for the next round"

    overall = sides.comparison()
    overall.gain = sides.gain.estimate("repeated confidence bounds", tail=float(ndtr(-needed)), limit=2)
    overall.gain.reason = f"Each end holds with {1 - trial.error_rate:.1%} confidence, however often you look."
    fixed = [change for found in compared.values() for change in found.fixed]
    broken = [change for found in compared.values() for change in found.broken]
    summary = (
        f"{verdict}. Correlation with reviewers is {sides.candidate.value:.2f}, against {sides.active.value:.2f} now, "
        f"on {count} items that neither was built from. Verdicts fixed: {len(fixed)}; broken: {len(broken)}."
    )
    return trial.model_copy(
        update={
            "status": status,
            "summary": summary + _failures(trial),
            "overall": overall,
            "by_criterion": {name: found.sides.comparison() for name, found in compared.items()},
            "fixed": fixed,
            "broken": broken,
            "looks": [*trial.looks, look],
        }
    )


def _failures(trial: Trial) -> str:
    if not trial.unscored:
        return ""
    return f" The candidate could not grade {len(trial.unscored)} more; above {MAX_UNSCORED:.0%} it is not recommended."
