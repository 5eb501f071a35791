"""Running a job from the terminal: its cost first, then its progress, then what it found."""

import sys
from collections.abc import Callable
from typing import Any

import click
lazy from rich.console import Console

from judge.cli.options import json_option, open_client, read_rubric, rubric_option
lazy from judge.cli.terminal import note, say, table
lazy from judge.core.glossary import format_estimate
lazy from judge.core.job import Findings, Job, JobKind


def job_options[Command: Callable[..., None]](command: Command) -> Command:
    """The options that `run_job` takes."""
    options = (
        json_option,
        click.option("--yes", "-y", is_flag=True, help="Do not ask before spending."),
        click.option("--dry-run", is_flag=True, help="Only show the cost."),
        click.option("--max-calls", type=int, default=999, show_default=True, help="The most judge calls to make."),
        rubric_option,
    )
    for option in options:
        command = option(command)
    return command


def run_job(kind: JobKind, rubric: str, dry_run: bool, yes: bool, as_json: bool, **fields: Any) -> None:
    client = open_client()
    named = read_rubric(client, rubric)
    name = named.name
    if named.version != client.rubric(name).version:
        note(f"{rubric} is not the active version of {name}. This job works on the active one.")
    cost = client.job_cost(name, kind, **fields)
    if dry_run:
        say(cost.model_dump_json() if as_json else cost.summary)
        return
    note(cost.summary)
    if cost.usd != 0 and not yes:
        if not sys.stdin.isatty():
            raise click.UsageError("Nothing was spent. To go ahead without a terminal, add --yes.")
        if not click.confirm("Go ahead?", err=True):
            return
    with Console(stderr=True).status("Starting") as status:

        def show(job: Job) -> None:
            status.update(f"{job.judge_calls:,} of up to {cost.judge_calls:,} judge calls")

        job = client.wait_for_job(client.start_job(name, kind, **fields), show)
    if as_json:
        say(job.model_dump_json())
    elif job.findings:
        _print_findings(job.findings)
    note(f"Made {job.judge_calls:,} judge calls" + (f", for ${job.cost_usd:,.4f}." if job.cost_usd else "."))


@click.command("jobs")
@click.argument("job_id", metavar="[ID]", required=False)
@rubric_option
def list_jobs(job_id: str | None, rubric: str) -> None:
    """List proposals, audits and the like, or wait for one and show what it found."""
    client = open_client()
    name = read_rubric(client, rubric).name
    if not job_id:
        rows = ([j.id, f"{j.started_at:%Y-%m-%d %H:%M}", j.kind, j.status, j.judge_calls] for j in client.jobs(name))
        table(["job", "started (UTC)", "kind", "status", "judge calls"], rows)
    elif findings := client.wait_for_job(client.job(name, job_id)).findings:
        _print_findings(findings)


def _print_findings(findings: Findings) -> None:
    if findings.ranking:
        rows = (
            [
                each.name,
                format_estimate(each.agreement, "percent"),
                "unknown" if each.cost_usd is None else f"${1000 * each.cost_usd:,.2f}",
                each.agreement.reason or "detectably worse" * each.detectably_worse,
            ]
            for each in findings.ranking.contenders
        )
        table(["judge", "variation in reviews explained", "cost of 1,000 grades", ""], rows)
    if findings.audits:
        flagged_first = sorted(findings.audits, key=lambda audit: not audit.flagged)
        rows = ([a.name, a.criterion or "", format_estimate(a.effect), a.summary] for a in flagged_first)
        table(["audit", "criterion", "effect", ""], rows)
    say(findings.summary)
    for finding in findings.drift.findings if findings.drift else []:
        say(f"  {finding.cause}: {finding.summary}")
    for each in findings.rewordings:
        say(f"Consider rewording {each.criterion}. {each.reason} {each.suggestion or ''}".rstrip())
    for line in findings.notes:
        say(line)
