"""Pricing and starting the jobs that a person asks for."""

import asyncio

from judge.core.base import fingerprint, new_id
from judge.core.job import Job, JobCost, NewJob
from judge.service.jobs import launch, same_job, settle_lapsed
from judge.service.spending import Prepared
from judge.service.workspace import Workspace
from judge.store import jobs
lazy from judge.service import audits, drift, material, regrading, trials

_ITEMS_PRICED = 30
_GRADES_PER_DRAFT = 16
"""A writer reads that many cases, so its call costs about as much as their grades."""


def job_cost(workspace: Workspace, rubric: str, wanted: NewJob) -> JobCost:
    plan, rubrics, items, _ = _prepare(workspace, rubric, wanted)

    def price(calls: int, model: str | None = None) -> float | None:
        if not calls:
            return 0.0
        samples = [workspace.bench.estimate(each, items[:_ITEMS_PRICED], pinned=model) for each in rubrics]
        sampled = sum(sample.calls for sample in samples)
        if not sampled or any(sample.usd is None for sample in samples):
            return None  # Unknown is not free: a free job starts without a question.
        return calls * sum(sample.usd or 0 for sample in samples) / sampled

    judging = price(plan.judge_calls)
    writing = price(_GRADES_PER_DRAFT * plan.writer_calls, workspace.bench.writer)
    return JobCost(**plan.model_dump(), usd=None if judging is None or writing is None else judging + writing)


async def start_job(workspace: Workspace, rubric: str, wanted: NewJob) -> Job:
    """A repeat of a request that is still running gives the same job and spends nothing."""
    request = fingerprint(rubric, wanted.model_dump(mode="json"))
    job = Job(id=new_id(), rubric=rubric, kind=wanted.kind)

    def claim() -> Job | Prepared:
        settle_lapsed(workspace, rubric)
        with workspace.db.read() as session:
            if started := same_job(session, rubric, request):
                return started
        prepared = _prepare(workspace, rubric, wanted)
        with workspace.db.write(lock=rubric) as session:
            if started := same_job(session, rubric, request):
                return started
            jobs.save(session, job, request)
        return prepared

    async def start() -> Job:
        if isinstance(claimed := await asyncio.to_thread(claim), Job):
            return claimed
        launch(workspace, job, request, claimed.work)
        return job.model_copy()

    return await asyncio.shield(start())


def _prepare(workspace: Workspace, rubric: str, wanted: NewJob) -> Prepared:
    prepare = {
        "proposal": trials.prepare_proposal,
        "trial": trials.prepare_trial,
        "evidence": trials.prepare_evidence,
        "ranking": audits.prepare_ranking,
        "audit": audits.prepare_audit,
        "drift": drift.prepare_drift,
        "regrade": regrading.prepare_regrade,
    }[wanted.kind]
    return prepare(workspace, material.read_material(workspace, rubric, wanted.max_calls), wanted)
