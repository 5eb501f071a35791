"""Grading one item: checks, then the judge, then the store, then the calibration."""

import asyncio
from functools import partial

from judge.calibration.apply import is_sure
from judge.checks import CheckError, is_slow, run_checks
from judge.core.errors import BadInput, Problem
from judge.core.grade import CriterionGrade, Grade, GradeOptions
from judge.core.item import Item
from judge.core.rubric import Rubric
from judge.core.verdict import decide
from judge.language import detect_language, normalise_language
from judge.service.presenting import present
from judge.service.rubrics import served_for_grading
from judge.service.workspace import Graded, Served, Workspace


async def grade(workspace: Workspace, rubric: str | Rubric, item: Item, options: GradeOptions) -> Grade:
    served = await served_for_grading(workspace, rubric, options.rubric_version)
    return await grade_and_store(workspace, served, prepare(served.rubric, item), options)


def prepare(rubric: Rubric, item: Item) -> Item:
    """Refuse an item that does not fit the rubric, and settle its language."""
    if rubric.compare and item.output_b is None:
        raise BadInput(f"The rubric {rubric.name!r} compares pairs, so each item needs output_b.")
    if not rubric.compare and item.output_b is not None:
        raise BadInput(f"The item has output_b, but the rubric {rubric.name!r} does not say compare: true.")
    language = normalise_language(item.language) if item.language else detect_language(item)
    return item.model_copy(update={"language": language})


async def grade_and_store(workspace: Workspace, served: Served, item: Item, options: GradeOptions) -> Grade:
    """Identical requests share one grade, which is finished and stored even if they all hang up."""
    request = (served.rubric.name, served.rubric.version, item.item_id, item.content_hash, item.source)
    request += tuple(map(str, vars(options).values()))  # type: ignore[assignment]
    if (task := workspace.grading.get(request)) is None:
        task = workspace.grading[request] = asyncio.create_task(_grade_and_store(workspace, served, item, options))
        task.add_done_callback(lambda _: workspace.grading.pop(request))
    return await asyncio.shield(task)


async def _grade_and_store(workspace: Workspace, served: Served, item: Item, options: GradeOptions) -> Grade:
    raw = await raw_grade(workspace, served, item, options)
    stored, reviews = await workspace.save_grade(Graded(served.rubric, item, raw))
    return present(served, [(stored, reviews)])[0] if options.calibrated else stored


async def raw_grade(
    workspace: Workspace, served: Served, item: Item, options: GradeOptions, *, fresh: bool = False
) -> Grade:
    """The judge's own verdict, not stored. A failed required check spares the call."""
    rubric = served.rubric
    try:
        slow = is_slow(rubric.checks)
        checks = await asyncio.to_thread(run_checks, rubric.checks, item) if slow else run_checks(rubric.checks, item)
    except CheckError as failure:
        return without_judge(rubric, item, error=Problem(code=failure.code, message=failure.message))
    if not rubric.criteria or any(check.required and not check.passed for check in checks):
        return without_judge(rubric, item, checks=checks)
    judged = await workspace.bench.grade(
        rubric,
        item,
        pinned=options.judge,
        also_written_by=options.also_written_by,
        sure=partial(_is_sure, served) if options.calibrated else None,
        fresh=fresh,
    )
    return judged.model_copy(update={"checks": checks}) if checks else judged


def _is_sure(served: Served, stage: Grade) -> bool | None:
    calibration = served.calibrations.get(stage.judge)
    return is_sure(calibration, served.rubric, stage) if calibration else None


def without_judge(rubric: Rubric, item: Item, **outcome: object) -> Grade:
    unscored = CriterionGrade(unscored="error" if "error" in outcome else "check_failed")
    grade = Grade(
        item_id=item.name,
        content_hash=item.content_hash,
        rubric=rubric.name,
        rubric_version=rubric.version,
        judge="checks",
        criteria=dict.fromkeys(rubric.criteria, unscored),
        cost_usd=0.0,
        language=item.language,
    )
    return decide(rubric, grade.model_copy(update=outcome))
