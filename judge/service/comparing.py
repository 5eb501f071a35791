"""Putting two runs through the gate: suite runs, baseline files, or runs of items that another tool sent."""

import asyncio
from typing import NamedTuple

from judge.core.errors import BadInput, NotFound, TooLarge
from judge.core.grade import Grade, GradeOptions
from judge.core.item import Item
from judge.core.suite_run import Comparison, GateSettings, Measurements, NewComparison
from judge.service.grading import raw_grade
from judge.service.workspace import Served, Workspace
from judge.store import grades, items, suites
from judge.store.items import StoredItem

MAX_ITEMS = 50_000
MAX_REGRADED = 5_000


class ItemRun(NamedTuple):
    id: str
    in_force: Served
    numbers: list[int]
    """Its items."""


async def compare_runs(workspace: Workspace, wanted: NewComparison) -> Comparison:
    old, new = [await asyncio.to_thread(_find, workspace, side) for side in (wanted.baseline, wanted.current)]
    return await compare(workspace, old, new, wanted.gate, regrade=wanted.regrade)


async def compare(
    workspace: Workspace, old: Measurements | ItemRun, new: Measurements | ItemRun, gate: GateSettings, *, regrade: bool
) -> Comparison:
    from judge.suites import gate as gates  # SciPy is slow to load.

    regraded = await _regrade(workspace, old, new) if regrade else None

    def measure(side: Measurements | ItemRun) -> Measurements:
        if isinstance(side, Measurements):
            return side
        if regraded is not None and isinstance(new, ItemRun):
            side = side._replace(in_force=new.in_force)
        return _measure(workspace, side, regraded)

    return await asyncio.to_thread(lambda: gates.compare(measure(old), measure(new), gate))


def _find(workspace: Workspace, side: str | Measurements) -> Measurements | ItemRun:
    if isinstance(side, Measurements):
        return side
    with workspace.db.read() as session:
        if suite_run := suites.find(session, side):
            return suite_run.measurements
    raise NotFound(f"There is no run {side!r}.", code="unknown_run")


def _measure(workspace: Workspace, run: ItemRun, regraded: dict[int, Grade] | None) -> Measurements:
    from judge.suites.measuring import from_grades
    from judge.suites.refusals import reads_as_refusal

    if len(run.numbers) > MAX_ITEMS:
        raise TooLarge(f"A run to compare may have at most {MAX_ITEMS:,} items.")
    rubric = run.in_force.rubric
    with workspace.db.read() as session:
        stored, texts = items.numbered(session, run.numbers), items.with_text(session, run.numbers)
        standing = grades.current(session, run.numbers, rubric.version)
    graded = {number: found[-1].grade for number, found in standing.items()} if regraded is None else regraded
    rows = [
        (_case_of(item), graded.get(number), reads_as_refusal(texts[number].output) if number in texts else None)
        for number, item in stored.items()
    ]
    return from_grades(run.id, rubric, rows)


def _case_of(item: StoredItem) -> str:
    """With no input, the default group is a hash of the output, which would pair only outputs that did not change."""
    group = item.facts.group
    return group if group and group != item.text_hash else item.item_id


async def _regrade(workspace: Workspace, old: Measurements | ItemRun, new: Measurements | ItemRun) -> dict[int, Grade]:
    """With the later run's rubric, and a judge that wrote none of the outputs. The grades are not stored."""
    if not (isinstance(old, ItemRun) and isinstance(new, ItemRun)):
        raise BadInput("A suite run keeps no text to regrade. Run the suite on its recorded outputs instead.")
    if len(numbers := {*old.numbers, *new.numbers}) > MAX_REGRADED:
        raise TooLarge(f"At most {MAX_REGRADED:,} items are regraded at once. Send both runs again with one judge.")

    def read() -> dict[int, Item]:
        with workspace.db.read() as session:
            return items.with_text(session, numbers)

    texts = await asyncio.to_thread(read)
    producers = sorted({model for item in texts.values() for model in (item.model, item.model_b) if model})
    options = GradeOptions.model_construct(also_written_by=producers, calibrated=False)
    slots = asyncio.Semaphore(workspace.settings.concurrency)

    async def grade(item: Item) -> Grade:
        async with slots:
            return await raw_grade(workspace, new.in_force, item, options)

    return dict(zip(texts, await asyncio.gather(*map(grade, texts.values())), strict=True))
