"""Candidates that need no proposal, and the opening of their trials."""

from collections.abc import Sequence

from judge.calibration.reading import example_groups
from judge.core.errors import BadInput
from judge.core.item import Item
from judge.core.observation import Observation
from judge.core.rubric import Example, JudgeChoice, Rubric
from judge.core.trial import Candidate, Trial

FALSE_RECOMMENDATIONS = 0.05


def edited_candidate(edit: Rubric, labelled: Sequence[Observation]) -> Candidate:
    """The person may have read any review made so far, so only later ones can test the edit."""
    seen = sorted({observation.group for observation in labelled if observation.reviews})
    return Candidate(rubric=edit, origin="person", summary="An edit by a person.", built_from=seen)


def judge_candidate(active: Rubric, models: Sequence[str], picked_from: int = 1) -> Candidate:
    """The same rubric with another model, or with several as a panel."""
    choice = JudgeChoice(models=list(models), mode="panel" if len(models) > 1 else "first")
    rubric = active.changed(judge=choice.model_dump(exclude_defaults=True))
    return Candidate(rubric=rubric, origin="judge", summary=f"Graded by {' + '.join(models)}.", picked_from=picked_from)


def open_trials(
    active: Rubric, candidates: Sequence[Candidate], labelled: Sequence[Observation], earlier: Sequence[Trial] = ()
) -> list[Trial]:
    """The trials to store: those of `earlier` that are still open, with less of the error budget, then the new ones.

    `earlier` is every trial of this rubric. A version is tried only once against the same active version, since
    starting again on the same labels would be a second throw of the dice.
    """
    rivals = [trial for trial in earlier if trial.active_version == active.version]
    tried = {active.version} | {trial.candidate.rubric.version for trial in rivals}
    fresh = {c.rubric.version: c for c in candidates if c.rubric.version not in tried}
    if not fresh:
        raise BadInput("there is nothing new to try: each candidate is the active version, or has had its trial")
    error_rate = FALSE_RECOMMENDATIONS / (len(rivals) + len(fresh))
    shaped_active = example_groups(active, labelled).union(
        *(trial.candidate.built_from for trial in earlier if trial.status == "promoted")
    )
    running = [trial for trial in rivals if trial.status == "open"] + [
        _open(active, candidate, shaped_active | example_groups(candidate.rubric, labelled), error_rate)
        for candidate in fresh.values()
    ]
    return [trial.model_copy(update={"error_rate": error_rate / trial.candidate.picked_from}) for trial in running]


def is_shown(item: Item, examples: Sequence[Example]) -> bool:
    """Whether a written-out example is this item, or another answer to its input."""
    return any(
        example.output == item.output if example.input is None else example.input == item.input for example in examples
    )


def _open(active: Rubric, candidate: Candidate, excluded: set[str], error_rate: float) -> Trial:
    shared = [name for name, scale in active.scales.items() if _same_answers(candidate.rubric, name, scale.levels)]
    if not shared:
        raise BadInput("the candidate keeps no criterion on its present scale, so the reviews cannot test it")
    weights = {name: active.criteria[name].weight for name in shared if active.criteria[name].weight}
    return Trial(
        active_version=active.version,
        candidate=candidate,
        criteria=weights or dict.fromkeys(shared, 1.0),
        reworded=[name for name in shared if active.wording_key(name) != candidate.rubric.wording_key(name)],
        excluded_groups=sorted(excluded.union(candidate.built_from)),
        error_rate=error_rate,
        summary="Waiting for reviews that neither version was built from.",
    )


def _same_answers(rubric: Rubric, criterion: str, levels: tuple[object, ...]) -> bool:
    return criterion in rubric.criteria and set(rubric.scales[criterion].levels) == set(levels)
