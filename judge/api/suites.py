from typing import Annotated

from fastapi import APIRouter, Query

from judge.api.parameters import Caller, Cursor, Here, Id, Limit, Owner, RubricName
from judge.core.page import Page
from judge.core.queries import GradeDetail
from judge.core.suite_run import Comparison, History, NewComparison, PastRun, SuiteRun
from judge.service import comparing, suites

router = APIRouter(tags=["Suites"])


@router.post("/suite-runs")
def store_suite_run(workspace: Here, _: Caller, run: SuiteRun) -> PastRun:
    """Keep the rates of a suite that ran on the caller's machine. The server never calls a target."""
    return suites.store_run(workspace, run)


@router.get("/suite-runs/{run_id}")
def get_suite_run(workspace: Here, _: Caller, run_id: Id) -> SuiteRun:
    """A stored run. It holds no input or output text."""
    return suites.get_run(workspace, run_id)


@router.get("/suites/{suite}/history")
def suite_history(workspace: Here, _: Caller, suite: Id, runs: Annotated[int, Query(ge=1, le=200)] = 20) -> History:
    """A suite's latest runs, and which rates are declining across them."""
    return suites.suite_history(workspace, suite, runs)


@router.post("/comparisons")
async def compare_runs(workspace: Here, _: Caller, wanted: NewComparison) -> Comparison:
    """Put two runs through the gate. With different rubrics or judges, the answer is 409."""
    return await comparing.compare_runs(workspace, wanted)


@router.get("/rubrics/{name}/failures")
def list_failures(
    workspace: Here, _: Owner, name: RubricName, limit: Limit = 100, cursor: Cursor = None
) -> Page[GradeDetail]:
    """Items that failed, are flagged or need review, newest first. A page may be empty before the last."""
    return suites.failures(workspace, name, cursor, limit)
