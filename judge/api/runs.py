from typing import Annotated

from fastapi import APIRouter, Body, Query
from pydantic import Field

from judge.api.grades import NamedOrInline
from judge.api.parameters import Caller, Cursor, Here, Id, Limit, Owner, RubricName
from judge.core.base import Given, Slug
from judge.core.cost import CostEstimate
from judge.core.grade import Grade
from judge.core.item import Item
from judge.core.page import MAX_IMPORT, Page
from judge.core.run import Resumption, Run, RunOptions
from judge.service import run_progress, runs

router = APIRouter(tags=["Runs"])

Items = Annotated[list[Item], Field(max_length=MAX_IMPORT)]


class RunRequest(RunOptions):
    rubric: NamedOrInline
    """A rubric's name, or a whole rubric. The run keeps to the version that it began with."""
    items: Items
    start: bool = True
    """False leaves the run open for more items."""


class Piece(Given):
    items: Items
    offset: int | None = Field(None, ge=0, lt=2**30)
    """How many items went before. With it, a piece that is sent twice is added once."""


@router.post("/runs")
async def start_run(workspace: Here, _: Caller, request: RunRequest) -> Run:
    """Store the items, all or nothing, and grade them in the background."""
    return await runs.start_run(workspace, request.rubric, request.items, request, start=request.start)


@router.post("/runs/estimate")
async def estimate_run(workspace: Here, _: Caller, request: RunRequest) -> CostEstimate:
    """What this run would cost with an empty cache. No item is stored and no model is called."""
    return await runs.estimate(workspace, request.rubric, request.items, request)


@router.get("/runs")
def list_runs(
    workspace: Here,
    _: Caller,
    rubric: Annotated[Slug | None, Query()] = None,
    limit: Limit = 100,
    cursor: Cursor = None,
) -> Page[Run]:
    """Newest first."""
    return run_progress.list_runs(workspace, rubric, cursor, limit)


@router.get("/runs/{run_id}")
def get_run(workspace: Here, _: Caller, run_id: Id) -> Run:
    """A run's status, progress and spending."""
    return run_progress.get_run(workspace, run_id)


@router.get("/runs/{run_id}/grades")
def run_grades(workspace: Here, _: Caller, run_id: Id, limit: Limit = 100, cursor: Cursor = None) -> Page[Grade]:
    """In item order, up to the first item with no grade. While the run goes on, ask again with `next_cursor`."""
    return run_progress.run_grades(workspace, run_id, cursor or 0, limit)


@router.post("/runs/{run_id}/items")
def add_items(workspace: Here, _: Caller, run_id: Id, piece: Piece) -> Run:
    """Add to a run that is still open."""
    return runs.add_items(workspace, run_id, piece.items, piece.offset)


@router.post("/runs/{run_id}/resume")
async def resume_run(
    workspace: Here, _: Caller, run_id: Id, wanted: Annotated[Resumption | None, Body()] = None
) -> Run:
    """Start an open run, go on with one that has stopped, or retry its errors."""
    return await runs.resume(workspace, run_id, wanted or Resumption())


@router.post("/runs/{run_id}/cancel")
def cancel_run(workspace: Here, _: Caller, run_id: Id) -> Run:
    """Start no more items. Grades are kept, and the run can be resumed."""
    return runs.cancel(workspace, run_id)


@router.post("/rubrics/{name}/regrade")
async def regrade(
    workspace: Here, _: Owner, name: RubricName, options: Annotated[RunOptions | None, Body()] = None
) -> Run:
    """Grade the labelled items again, under the active version or with another judge."""
    return await runs.regrade(workspace, name, options or RunOptions())
