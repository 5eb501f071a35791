"""Proposals: candidate versions drafted from reviews. They change only guidance and examples."""

import asyncio
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from judge.core.base import fingerprint
from judge.core.errors import Conflict
from judge.core.item import Item
from judge.core.observation import Observation
from judge.core.plan import DEFAULT_BUDGET, Budget, Plan, Writer
from judge.core.rubric import Example, Rubric
from judge.core.trial import Candidate, Proposal, Rewording
from judge.refinement.cases import Case, choose_examples, find_cases
from judge.refinement.comparison import MIN_ITEMS
from judge.refinement.guidance import MIN_DISAGREEMENTS, Draft, draft_guidance
from judge.stats.columns import human_answers, score_row, verdict

MAX_STUDIED_GROUPS = 150
"""A draft reads a few dozen cases at most, so past this point labels are worth more as evidence."""
_UNCLEAR_SHARE, _CONFLICT_SHARE, _MIN_REVIEWED_TWICE = 0.1, 0.4, 10


class _Material(NamedTuple):
    studied: list[str]
    cases: list[Case]
    disputed: list[str]
    held_out: int


def plan_proposal(
    rubric: Rubric,
    labelled: Sequence[Observation],
    items: Mapping[str, Item],
    *,
    can_write: bool,
    budget: Budget = DEFAULT_BUDGET,
) -> Plan:
    """Drafting calls only the writer. The judge calls are those of the candidates' first look on trial."""
    material = _material(rubric, labelled, items)
    writer_calls = len(material.disputed) if can_write else 0
    candidates = 2 if writer_calls else 1
    plan = budget.plan(material.held_out, candidates * budget.calls_per_grade(rubric), at_least=MIN_ITEMS)
    return plan.model_copy(update={"writer_calls": writer_calls})


async def propose(
    rubric: Rubric,
    labelled: Sequence[Observation],
    items: Mapping[str, Item],
    write: Writer | None,
    budget: Budget = DEFAULT_BUDGET,
) -> Proposal:
    """Study about half of the labelled groups, and leave the rest unread for the trial.

    There are at most two candidates, since each one more makes every trial slower to decide. `rubric` is the stored
    version, whose examples are pointers; `items` holds the texts by content hash.
    """
    plan = plan_proposal(rubric, labelled, items, can_write=write is not None, budget=budget)
    studied, cases, disputed, _ = _material(rubric, labelled, items)
    drafts: dict[str, Draft] = {}
    if write:
        asked = (draft_guidance(rubric, name, [c for c in cases if c.criterion == name], write) for name in disputed)
        drafts = dict(zip(disputed, await asyncio.gather(*asked), strict=True))
    guidance = {
        name: d.guidance for name, d in drafts.items() if d.guidance not in ("", rubric.criteria[name].guidance)
    }
    examples = choose_examples(rubric, cases)

    candidates = [_candidate(rubric, guidance, [], studied)] if guidance else []
    if examples:
        candidates.append(_candidate(rubric, guidance, examples, studied))
    notes = [draft.note for draft in drafts.values() if draft.note]
    if not candidates:
        notes.append("Nothing to propose: the studied reviews hold no clear miss on an item short enough to show.")
    each = budget.model_copy(update={"judge_calls": plan.items * budget.calls_per_grade(rubric)})
    rewordings = _rewordings(rubric, labelled, drafts)
    return Proposal(candidates=candidates, rewordings=rewordings, notes=notes, plan=plan, budget_each=each)


def _material(rubric: Rubric, labelled: Sequence[Observation], items: Mapping[str, Item]) -> _Material:
    usable = [seen for seen in labelled if seen.reviews and seen.grade and seen.content_hash in items]
    if len(usable) < MIN_ITEMS:
        raise Conflict(
            f"a proposal needs {MIN_ITEMS} graded and reviewed items with their text, and there are {len(usable)}: "
            "review a round first"
        )
    # The split ignores the labels, and is the same for every proposal, so none can shop for a kinder test.
    groups = sorted({seen.group for seen in usable}, key=fingerprint)
    studied = set(groups[: min((len(groups) + 1) // 2, MAX_STUDIED_GROUPS)])
    cases = find_cases(rubric, [seen for seen in usable if seen.group in studied], items)
    misses = Counter(case.criterion for case in cases if case.judge != case.human)
    disputed = [name for name in rubric.criteria if misses[name] >= MIN_DISAGREEMENTS]
    return _Material(sorted(studied), cases, disputed, sum(seen.group not in studied for seen in usable))


def _candidate(rubric: Rubric, guidance: dict[str, str], examples: list[Example], studied: list[str]) -> Candidate:
    criteria = {
        name: criterion.model_dump() | {"guidance": guidance.get(name, criterion.guidance)}
        for name, criterion in rubric.criteria.items()
    }
    changes = [f"new guidance for {', '.join(guidance)}"] if guidance else []
    if examples:
        changes.append(f"{len(examples)} reviewed {'example' if len(examples) == 1 else 'examples'}")
    return Candidate(
        rubric=rubric.changed(criteria=criteria, examples=[e.model_dump() for e in [*rubric.examples, *examples]]),
        origin="proposal",
        summary=f"Adds {' and '.join(changes)}.",
        built_from=studied,
    )


def _rewordings(rubric: Rubric, labelled: Sequence[Observation], drafts: dict[str, Draft]) -> list[Rewording]:
    found = []
    for name, scale in rubric.scales.items():
        reviews = [review for seen in labelled for review in seen.reviews if review.criterion == name]
        unclear = sum(review.skipped == "rubric_unclear" for review in reviews)
        twice = [answers[:2] for seen in labelled if len(answers := human_answers(seen.reviews, name)) > 1]
        conflicts = sum(len({verdict(scale, score_row(scale, score)) for score in pair}) > 1 for pair in twice)
        suggestion = drafts.get(name, Draft()).rewording or None
        if unclear > max(1, _UNCLEAR_SHARE * len(reviews)):
            reason = f"Reviewers marked it unclear in {unclear} of {len(reviews)} reviews."
        elif len(twice) >= _MIN_REVIEWED_TWICE and conflicts > _CONFLICT_SHARE * len(twice):
            reason = f"Reviewers disagreed with each other on {conflicts} of the {len(twice)} items reviewed twice."
        elif suggestion:
            reason = "The model that drafted the guidance found the wording unclear."
        else:
            continue
        found.append(Rewording(criterion=name, reason=reason, suggestion=suggestion))
    return found
