import asyncio
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, TypedDict, Unpack

from judge.client.calls import Calls, call
from judge.client.http import path
from judge.core.announcement import Announcement
from judge.core.errors import Unavailable
from judge.core.job import Job, JobCost, JobKind
from judge.core.outcome import Outcome
from judge.core.page import Added
from judge.core.quality import Contrast, ReviewsNeeded
from judge.core.rubric import Rubric
from judge.core.trial import Promotion, Trial, TrialDetail


class JobFields(TypedDict, total=False):
    """The fields of `NewJob`."""

    max_calls: int
    edit: Rubric | None
    models: Sequence[str]


class RefinementCalls(Calls):
    @call
    async def job_cost(self, rubric: str, kind: JobKind, **fields: Unpack[JobFields]) -> JobCost:
        """What `start_job` would spend. It calls no model, and refuses whatever `start_job` would."""
        return await self.http.call("POST", path("rubrics", rubric, "job-costs"), JobCost, {"kind": kind, **fields})

    @call
    async def start_job(self, rubric: str, kind: JobKind, **fields: Unpack[JobFields]) -> Job:
        """Start a proposal, trial, ranking, audit or the like. Asked for again while it runs, it is the same job."""
        return await self.http.call("POST", path("rubrics", rubric, "jobs"), Job, {"kind": kind, **fields})

    @call
    async def job(self, rubric: str, job_id: str) -> Job:
        return await self.http.call("GET", path("rubrics", rubric, "jobs", job_id), Job)

    @call
    async def jobs(self, rubric: str) -> list[Job]:
        """Newest first, each with its findings."""
        return await self.http.everything(path("rubrics", rubric, "jobs"), Job)

    @call
    async def wait_for_job(self, job: Job, on_progress: Callable[[Job], None] | None = None) -> Job:
        """The job once it is done. Raises `Unavailable` with the cause if it failed."""
        pause = 0.02
        while job.status == "running":
            await asyncio.sleep(pause := min(1.5 * pause, 1))
            job = await self.http.call("GET", path("rubrics", job.rubric, "jobs", job.id), Job)
            if on_progress:
                on_progress(job)
        if job.error:
            raise Unavailable(job.error.message, code=job.error.code)
        return job

    @call
    async def trials(self, rubric: str) -> list[Trial]:
        """Newest first."""
        return await self.http.everything(path("rubrics", rubric, "trials"), Trial)

    @call
    async def trial(self, rubric: str, trial_id: str) -> TrialDetail:
        """A trial with the candidate's difference from the version that it was tried against."""
        return await self.http.call("GET", path("rubrics", rubric, "trials", trial_id), TrialDetail)

    @call
    async def promote(
        self, rubric: str, trial_id: str, *, force: bool = False, reviews_still_apply: bool | None = None
    ) -> Promotion:
        """Make the candidate the active version, and calibrate it on the trial's grades. It calls no model."""
        wanted = {"force": force, "reviews_still_apply": reviews_still_apply}
        return await self.http.call("POST", path("rubrics", rubric, "trials", trial_id, "promote"), Promotion, wanted)

    @call
    async def roll_back(self, rubric: str, trial_id: str) -> Promotion:
        """Undo a promotion: the earlier version is active again, with the calibration that it had."""
        return await self.http.call("POST", path("rubrics", rubric, "trials", trial_id, "roll-back"), Promotion)

    @call
    async def withdraw_trial(self, rubric: str, trial_id: str) -> Trial:
        """End a trial, so that it spends nothing more."""
        return await self.http.call("POST", path("rubrics", rubric, "trials", trial_id, "withdraw"), Trial)

    @call
    async def add_outcomes(self, rubric: str, outcomes: Sequence[Outcome | Mapping[str, Any]]) -> Added:
        """Attach what users did to graded items, all or nothing."""
        return await self.http.call("POST", path("rubrics", rubric, "outcomes"), Added, outcomes)

    @call
    async def compare_quality(
        self, rubric: str, first: str, second: str, *, by: Literal["model", "tag"] = "model", round: str | None = None
    ) -> dict[str, Contrast]:
        """By criterion, the human-corrected quality of one model's or tag's outputs minus another's."""
        url = path("rubrics", rubric, "quality-difference")
        return await self.http.call("GET", url, dict[str, Contrast], first=first, second=second, by=by, round=round)

    @call
    async def reviews_needed(
        self, rubric: str, margin: float, *, figure: Literal["mean", "pass_rate"] = "pass_rate"
    ) -> dict[str, ReviewsNeeded]:
        """By criterion, how many more reviews it takes to know a figure to within `margin` either way."""
        url = path("rubrics", rubric, "reviews-needed")
        return await self.http.call("GET", url, dict[str, ReviewsNeeded], margin=margin, figure=figure)

    @call
    async def announcements(self, rubric: str) -> list[Announcement]:
        """What the weekly cycle and drift checks did, newest first."""
        return await self.http.everything(path("rubrics", rubric, "announcements"), Announcement)

    @call
    async def run_weekly_cycle(self) -> list[Job]:
        """Do now whatever is due, as a server does by itself. Gives the jobs that follow up closed rounds."""
        return await self.http.call("POST", path("weekly-cycle"), list[Job])
