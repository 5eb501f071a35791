"""Putting candidates on trial, and giving open trials new evidence."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from judge.checks import validate_checks
from judge.core.errors import BadInput, Conflict
from judge.core.grade import Grade
from judge.core.item import TEXT_FIELDS, Item
from judge.core.job import Findings, NewJob
from judge.core.plan import Budget, Plan
from judge.core.rubric import Example, Rubric
from judge.core.trial import Candidate, Trial
from judge.refinement.candidates import edited_candidate, judge_candidate, open_trials
from judge.refinement.cases import choose_examples, find_cases
from judge.refinement.proposals import plan_proposal, propose
from judge.refinement.trials import advance_trial, plan_trial
from judge.service.material import Material
from judge.service.observing import observe, still_stored
from judge.service.rubrics import keep_version, served
from judge.service.spending import Prepared, Spending
from judge.service.workspace import Workspace
from judge.store import items, jobs, trials


def prepare_proposal(workspace: Workspace, material: Material, _: NewJob) -> Prepared:
    rubric, labelled, texts, budget = material.rubric, material.labelled, material.items, material.budget
    can_write = workspace.bench.writer is not None
    try:
        plan = plan_proposal(rubric, labelled, texts, can_write=can_write, budget=budget)
    except Conflict as refusal:
        raise Conflict(" ".join([f"{refusal}.", *material.advice]), code="too_few_reviews") from None

    async def work(spending: Spending) -> Findings:
        proposal = await propose(rubric, labelled, texts, workspace.bench.write if can_write else None, budget)
        earlier = await asyncio.to_thread(_stored_trials, workspace, rubric.name)
        tried = {trial.candidate.rubric.version for trial in earlier if trial.active_version == rubric.version}
        if fresh := [candidate for candidate in proposal.candidates if candidate.rubric.version not in tried]:
            opened = await asyncio.to_thread(_open, workspace, material, fresh)
            found = await _advance(spending, replace(material, budget=proposal.budget_each), opened)
        else:
            found = Findings(summary="There is nothing new to try. More reviews may change that.")
        return found.model_copy(update={"notes": proposal.notes + found.notes, "rewordings": proposal.rewordings})

    return Prepared(plan, [material.shown, _with_likely_examples(material)], material.texts, work)


def prepare_trial(workspace: Workspace, material: Material, wanted: NewJob) -> Prepared:
    active = material.rubric
    if wanted.edit and wanted.edit.name != active.name:
        raise BadInput(
            f"The edit is named {wanted.edit.name!r}. To be tried against {active.name!r}, it needs that name."
        )
    edit = wanted.edit and edited_candidate(wanted.edit, material.labelled)
    candidate = edit or judge_candidate(
        active, list(dict.fromkeys(wanted.models)), _judges_ranked(workspace, active.name)
    )
    validate_checks(candidate.rubric.checks)
    workspace.bench.validate(candidate.rubric)
    trial = open_trials(active, [candidate], material.labelled, _stored_trials(workspace, active.name))[-1]
    plan = plan_trial(trial, active, material.closed, material.items, material.budget)

    async def work(spending: Spending) -> Findings:
        return await _advance(spending, material, await asyncio.to_thread(_open, workspace, material, [candidate]))

    return Prepared(plan, [candidate.rubric.showing(material.shown.examples)], material.texts, work)


def prepare_evidence(workspace: Workspace, material: Material, _: NewJob | None = None) -> Prepared:
    """The open trials share the budget equally."""
    active, budget = material.rubric, material.budget
    waiting = [
        trial
        for trial in _stored_trials(workspace, active.name)
        if trial.status == "open" and trial.active_version == active.version
    ]
    if not waiting:
        raise Conflict("No trial is open. Start one with a proposal, an edit or another judge.", code="no_open_trial")
    share = Budget(judge_calls=budget.judge_calls // len(waiting), configured_models=budget.configured_models)
    plans = [plan_trial(trial, active, material.closed, material.items, share) for trial in waiting]
    return Prepared(
        Plan(items=max(plan.items for plan in plans), judge_calls=sum(plan.judge_calls for plan in plans)),
        [served(workspace, active.name, trial.candidate.rubric.version).rubric for trial in waiting],
        material.texts,
        lambda spending: _advance(spending, replace(material, budget=share), waiting),
    )


def _stored_trials(workspace: Workspace, rubric: str) -> list[Trial]:
    with workspace.db.read() as session:
        return trials.of_rubric(session, rubric)


def _judges_ranked(workspace: Workspace, rubric: str) -> int:
    """A ranking's winner was chosen on the labels that its trial will use, so the losers count as tried too."""
    with workspace.db.read() as session:
        rankings = [job.findings.ranking for job in jobs.of_rubric(session, rubric) if job.findings]
    return len({each.name for ranking in rankings if ranking for each in ranking.contenders}) or 1


def _open(workspace: Workspace, material: Material, candidates: Sequence[Candidate]) -> list[Trial]:
    """The new trials. Their open rivals are stored again too, since each now has less of the error budget."""
    for candidate in candidates:
        keep_version(workspace, candidate.rubric)
    with workspace.db.write(lock=material.rubric.name) as session:
        earlier = trials.of_rubric(session, material.rubric.name)
        # An example may point to an item that is reviewed only later.
        versions = [material.rubric, *(candidate.rubric for candidate in candidates)]
        shown = {example.item_id for version in versions for example in version.examples if example.item_id}
        numbers = [
            each.number for found in items.named(session, material.rubric.name, shown).values() for each in found
        ]
        examples = list(observe(session, material.rubric, numbers, None).values())
        changed = open_trials(material.rubric, candidates, [*material.labelled, *examples], earlier)
        for trial in changed:
            trials.save(session, trial)
    return [trial for trial in changed if trial.id not in {old.id for old in earlier}]


async def _advance(spending: Spending, material: Material, waiting: Sequence[Trial]) -> Findings:
    """`material.budget` is each trial's."""
    advanced = [await _look(spending, material, trial) for trial in waiting]
    summary = "\n".join(f"Trial {trial.id}: {trial.candidate.summary} {trial.summary}" for trial in advanced)
    return Findings(summary=summary, trials=[trial.id for trial in advanced], notes=material.advice)


async def _look(spending: Spending, material: Material, trial: Trial) -> Trial:
    workspace, active = spending.workspace, material.rubric
    candidate = await asyncio.to_thread(served, workspace, active.name, trial.candidate.rubric.version)
    given: dict[str, list[Grade]] = defaultdict(list)

    async def grade(_: Rubric, item: Item) -> Grade:
        given[item.content_hash].append(answer := await spending.grade(candidate.rubric, item))
        return answer

    advanced = await advance_trial(trial, active, material.closed, material.items, grade, material.budget)
    counted = [
        given[entry.content_hash].pop().model_copy(update={"item_id": entry.item_id})
        for entry in advanced.evidence[len(trial.evidence) :]
    ]
    return await asyncio.to_thread(_record, workspace, advanced, counted)


def _record(workspace: Workspace, trial: Trial, grades: list[Grade]) -> Trial:
    rubric = trial.candidate.rubric.name
    with workspace.db.write(lock=rubric) as session:
        if (stored := trials.find(session, rubric, trial.id)) and stored.status != "open":
            return stored  # A person has promoted or withdrawn it meanwhile.
        trials.set_grades_aside(session, still_stored(session, rubric, grades))
        trials.save(session, trial)
    return trial


def _with_likely_examples(material: Material) -> Rubric:
    """Examples are paid for in every grade, so they belong in the price."""
    graded = [seen for seen in material.labelled if seen.content_hash in material.items]
    examples = [
        Example(
            scores=example.scores, **material.items[example.content_hash or ""].model_dump(include=set(TEXT_FIELDS))
        )
        for example in choose_examples(material.rubric, find_cases(material.rubric, graded, material.items))
    ]
    return material.shown.showing([*material.shown.examples, *examples])
