from fastapi import APIRouter

from judge.api import quality, trials
from judge.api.parameters import Cursor, Here, Id, Limit, Owner, RubricName, page_of
from judge.core.announcement import Announcement
from judge.core.job import Job, JobCost, NewJob
from judge.core.page import Page
from judge.service import announcing, jobs, refinement, weekly

router = APIRouter(tags=["Refinement"])
router.include_router(trials.router)
router.include_router(quality.router)


@router.post("/rubrics/{name}/job-costs")
def job_cost(workspace: Here, _: Owner, name: RubricName, wanted: NewJob) -> JobCost:
    """What a job would spend. No model is called."""
    return refinement.job_cost(workspace, name, wanted)


@router.post("/rubrics/{name}/jobs")
async def start_job(workspace: Here, _: Owner, name: RubricName, wanted: NewJob) -> Job:
    """Start a proposal, trial, ranking, audit, drift check or regrading. It goes on if the caller hangs up."""
    return await refinement.start_job(workspace, name, wanted)


@router.get("/rubrics/{name}/jobs")
def list_jobs(workspace: Here, _: Owner, name: RubricName, limit: Limit = 100, cursor: Cursor = None) -> Page[Job]:
    """Newest first."""
    return page_of(jobs.list_jobs(workspace, name), cursor, limit)


@router.get("/rubrics/{name}/jobs/{job_id}")
def get_job(workspace: Here, _: Owner, name: RubricName, job_id: Id) -> Job:
    """What a job has spent so far and, once it is done, its findings."""
    return jobs.get_job(workspace, name, job_id)


@router.get("/rubrics/{name}/announcements")
def list_announcements(
    workspace: Here, _: Owner, name: RubricName, limit: Limit = 100, cursor: Cursor = None
) -> Page[Announcement]:
    """What the weekly cycle and drift checks did, newest first."""
    return page_of(announcing.list_announcements(workspace, name), cursor, limit)


@router.post("/weekly-cycle")
async def run_weekly_cycle(workspace: Here, _: Owner) -> list[Job]:
    """Do now whatever is due, as a server does by itself. A repeat does nothing twice."""
    return await weekly.run_cycle(workspace)
