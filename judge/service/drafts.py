"""Trying a rubric that has not been saved, and telling who would judge it."""

import asyncio

from judge.checks import validate_checks
from judge.core.document import Judges
from judge.core.grade import Grade, GradeOptions
from judge.core.item import Item
from judge.core.rubric import Rubric
from judge.grading.bench import EMBEDDED
from judge.grading.embedded import STARTER_NOTICE
from judge.service.grading import prepare, raw_grade
from judge.service.rubrics import served_for_grading
from judge.service.workspace import Served, Workspace


async def try_draft(workspace: Workspace, draft: Rubric, item: Item) -> Grade:
    """The judge's own verdict. The draft is not activated, and neither item nor grade is stored."""
    if any(example.item_id for example in draft.examples):
        # The text that examples point to is filled in only for a kept version.
        in_force = await served_for_grading(workspace, draft)
    else:
        await asyncio.to_thread(validate_checks, draft.checks)
        workspace.bench.validate(draft)
        in_force = Served(draft, calibrations={}, revision=0)
    return await raw_grade(workspace, in_force, prepare(draft, item), GradeOptions(calibrated=False))


def judges(workspace: Workspace) -> Judges:
    models = workspace.settings.models
    is_starter = any(name.startswith(EMBEDDED) for name in models)
    return Judges(models=models, notice=STARTER_NOTICE if is_starter else None)
