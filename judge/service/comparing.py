"""Putting two runs through the gate: suite runs, baseline files, or runs of items that another tool sent."""

import asyncio
from collections.abc import Sequence
from typing import NamedTuple

from judge.core.errors import BadInput, Conflict, TooLarge
from judge.core.grade import Grade, GradeOptions
from judge.core.item import Item
from judge.core.suite_run import Comparison, Measurements, NewComparison
from judge.service.grading import raw_grade
from judge.service.rubrics import served
from judge.service.workspace import Served, Workspace
from judge.store import grades, items, runs, suites
lazy from judge.suites.gate import compare
lazy from judge.suites.measuring import from_grades
lazy from judge.suites.pairing import case_names
lazy from judge.suites.refusals import reads_as_refusal

MAX_ITEMS = 50_000
MAX_REGRADED = 5_000


class _ItemRun(NamedTuple):
    id: str
    in_force: Served
    graded: list[tuple[Item, Grade | None]]
    """The grades that this run gave, whatever has graded the items since. Erased items are left out."""


async def compare_runs(workspace: Workspace, wanted: NewComparison) -> Comparison:
    old, new = [await asyncio.to_thread(_find, workspace, side) for side in (wanted.baseline, wanted.current)]
    if isinstance(old, _ItemRun) and isinstance(new, _ItemRun):
        both = await _regrade(workspace, old, new) if wanted.regrade else [old, new]
        old, new = await asyncio.to_thread(_measure, both)
    elif isinstance(old, _ItemRun) or isinstance(new, _ItemRun):
        raise BadInput("A run of items shares no case with a suite's run or baseline. Give two of one kind.")
    elif wanted.regrade:
        raise BadInput("A suite run keeps no text to regrade. Run the suite on its recorded outputs instead.")
    return await asyncio.to_thread(compare, old, new, wanted.gate)


def _find(workspace: Workspace, side: str | Measurements) -> Measurements | _ItemRun:
    if isinstance(side, Measurements):
        return side
    with workspace.db.read() as session:
        if suite_run := suites.find(session, side):
            return suite_run.measurements
        run = runs.as_run(runs.get(session, side))
        if run.status != "done":
            progress = f"{run.finished:,} of {run.total:,} items"
            raise Conflict(f"Run {run.id} is {run.status}, after {progress}. Compare it once it is done.")
        if run.total > MAX_ITEMS:
            raise TooLarge(f"A run to compare may have at most {MAX_ITEMS:,} items.")
        entries = runs.entries(session, run.id, 0, run.total)
        texts = items.with_text(session, {entry.item for entry in entries})
        stored = grades.by_id(session, [entry.grade_id for entry in entries if entry.grade_id])
    given: dict[str | None, Grade] = {grade_id: each.grade for grade_id, each in stored.items()}
    graded = [(texts[entry.item], given.get(entry.grade_id)) for entry in entries if entry.item in texts]
    return _ItemRun(run.id, served(workspace, run.rubric, run.rubric_version), graded)


def _measure(both: Sequence[_ItemRun]) -> list[Measurements]:
    measured = []
    for run, names in zip(both, case_names(*([item for item, _ in run.graded] for run in both)), strict=True):
        named = zip(names, run.graded, strict=True)
        rows = [(name, grade, reads_as_refusal(item.output)) for name, (item, grade) in named]
        measured.append(from_grades(run.id, run.in_force.rubric, rows))
    return measured


async def _regrade(workspace: Workspace, old: _ItemRun, new: _ItemRun) -> list[_ItemRun]:
    """With the later run's rubric, and a judge that wrote none of the outputs. The grades are not stored."""
    every_item = [item for item, _ in (*old.graded, *new.graded)]
    if len(every_item) > MAX_REGRADED:
        raise TooLarge(f"At most {MAX_REGRADED:,} items are regraded at once. Send both runs again with one judge.")
    producers = sorted({model for item in every_item for model in (item.model, item.model_b) if model})
    options = GradeOptions.model_construct(also_written_by=producers, calibrated=False)
    slots = asyncio.Semaphore(workspace.settings.concurrency)

    async def grade(item: Item) -> tuple[Item, Grade | None]:
        async with slots:
            return item, await raw_grade(workspace, new.in_force, item, options)

    return [
        _ItemRun(run.id, new.in_force, await asyncio.gather(*(grade(item) for item, _ in run.graded)))
        for run in (old, new)
    ]
