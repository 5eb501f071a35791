import sys
from typing import Any

import click

from judge.cli import quality
from judge.cli.jobs import job_options, list_jobs, run_job
from judge.cli.options import open_client, read_rubric, rubric_option
from judge.cli.trials import trial
lazy from judge.cli.terminal import CANNOT_TELL, note, say, table


@click.command()
@job_options
def propose(**options: Any) -> None:
    """Draft guidance and examples from the reviews, and put them on trial."""
    run_job("proposal", **options)


@click.command()
@click.argument("models", metavar="[MODEL]...", nargs=-1)
@job_options
def rank(**options: Any) -> None:
    """Rank the configured judges by agreement with your reviewers, and by cost."""
    run_job("ranking", **options)


@click.command()
@job_options
def audit(**options: Any) -> None:
    """Test the judge for bias, instability and injected instructions."""
    run_job("audit", **options)


@click.command()
@job_options
def drift(**options: Any) -> None:
    """Has the judge changed, or the outputs, or the reviewers?"""
    run_job("drift", **options)


@click.command()
@job_options
def recalibrate(**options: Any) -> None:
    """Grade, past the cache, the reviewed items that lack a current grade, and refit."""
    run_job("regrade", **options)


@click.command()
def weekly() -> None:
    """Close and open the rounds that are due. A server does this by itself."""
    ran = open_client().run_weekly_cycle()
    for job in ran:
        if job.findings:
            say(f"{job.rubric}:\n{job.findings.summary}")
        elif job.error:
            note(f"Error: {job.rubric}: {job.error.message}")
    if any(job.error for job in ran):
        sys.exit(CANNOT_TELL)
    note("The week is up to date. `judge announcements` lists what was done.")


@click.command()
@rubric_option
def announcements(rubric: str) -> None:
    """What the weekly cycle and drift checks did, newest first."""
    client = open_client()
    found = client.announcements(read_rubric(client, rubric).name)
    table(["when (UTC)", ""], ([f"{each.created_at:%Y-%m-%d %H:%M}", each.text] for each in found))


COMMANDS = [
    *(propose, trial, rank, audit, drift, recalibrate, list_jobs, weekly, announcements),
    *(quality.difference, quality.reviews_needed, quality.outcome),
]
