"""Comparing runs of items that another tool sent."""

import pytest

from judge.core.errors import Conflict
from judge.core.grade import GradeOptions
from judge.core.item import Item
from judge.core.suite_run import GateSettings
from judge.service.comparing import ItemRun, compare
from judge.service.grading import grade
from judge.service.rubrics import served
from judge.service.workspace import Workspace
from judge.settings import load_settings
from judge.store import items
from tests.support.workspace import JUDGE, RUBRIC

pytestmark = pytest.mark.anyio
OTHER_JUDGE = "openai/gpt-4o"


@pytest.fixture
async def workspace(environment):
    opened = Workspace(load_settings(models=[JUDGE, OTHER_JUDGE]))
    yield opened
    await opened.aclose()


async def sent(workspace, output, rubric=RUBRIC, judge=None, with_input=True):
    batch = [
        Item(item_id=str(n), input=f"Question {n}" if with_input else None, output=f"{output} {n}") for n in range(8)
    ]
    for item in batch:
        await grade(workspace, rubric, item, GradeOptions(judge=judge))
    with workspace.db.write() as session:
        numbers = items.put(session, rubric.name, batch)
    return ItemRun(output, served(workspace, rubric.name, rubric.version), numbers)


@pytest.mark.parametrize("with_input", [True, False])
async def test_runs_pair_by_input_or_else_by_id(workspace, with_input):
    good, bad = [await sent(workspace, output, with_input=with_input) for output in ("Fine", "[bad]")]
    comparison = await compare(workspace, good, bad, GateSettings(), regrade=False)
    assert (comparison.outcome, comparison.paired_cases) == ("failed", 8)
    assert {row.metric: row.change.value for row in comparison.metrics}["criteria.accuracy"] == -4


@pytest.mark.parametrize("other", [{"judge": OTHER_JUDGE}, {"rubric": RUBRIC.changed(description="Reworded")}])
async def test_another_judge_or_rubric_needs_regrading(workspace, other):
    old, new = await sent(workspace, "Fine"), await sent(workspace, "Also fine", **other)
    with pytest.raises(Conflict):
        await compare(workspace, old, new, GateSettings(), regrade=False)
    assert (await compare(workspace, old, new, GateSettings(), regrade=True)).outcome == "passed"
