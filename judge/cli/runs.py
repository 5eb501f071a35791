import tempfile
from pathlib import Path
lazy import asyncio

import click
lazy from pydantic_core import from_json

from judge.cli.options import FILE, json_option, mapping_option, open_client, read_rubric, rubric_option, use_rubric
lazy from judge.cli.run_display import describe_cost, describe_estimate, watch
lazy from judge.cli.terminal import note, say, table
lazy from judge.core.errors import BadInput
lazy from judge.files.items import ignored_columns, read_items
lazy from judge.server.logs import configure_logs
lazy from judge.service.working import work_until_stopped
lazy from judge.settings import load_settings

_judge_option = click.option("--judge", metavar="MODEL", help="Use this one of the configured models.")
_cap_option = click.option(
    "--max-usd", type=click.FloatRange(0, min_open=True), metavar="USD", help="Pause once the run has spent this much."
)


@click.command()
@click.argument("file", type=FILE)
@rubric_option
@mapping_option
@_judge_option
@_cap_option
@click.option("--estimate", is_flag=True, help="Only say what it would cost.")
@json_option
def grade(
    file: Path,
    rubric: str,
    mapping: dict[str, str],
    judge: str | None,
    max_usd: float | None,
    estimate: bool,
    as_json: bool,
) -> None:
    """Grade the items of a CSV, JSON Lines, JSON or xlsx file.

    With --json, one grade a line, in file order. Nothing is paid for twice, so after an interruption or errors the
    same command grades only the rest. Exit status 3 means that it stopped early, or that most items were errors.
    """
    client = open_client()
    wanted = read_rubric(client, rubric)
    # The whole file is checked before any of it is stored, and need not fit in memory.
    with tempfile.TemporaryFile() as checked:
        checked.writelines(
            f"{item.model_dump_json(exclude_defaults=True)}\n".encode() for item in read_items(file, mapping)
        )
        if not checked.tell():
            raise BadInput(f"{file} has no items.")
        if file.is_file() and (ignored := ignored_columns(file, mapping)):
            note(f"Ignored columns: {', '.join(ignored)}. To use one, add --column FIELD=COLUMN.")
        if estimate or max_usd:
            checked.seek(0)
            foreseen = client.estimate_run(wanted, map(from_json, checked), judge=judge)
            if estimate:
                say(foreseen.model_dump_json() if as_json else describe_estimate(foreseen))
                return
            note(describe_estimate(foreseen))
        checked.seek(0)
        run = client.start_run(wanted, map(from_json, checked), start=False, judge=judge, max_usd=max_usd)
    use_rubric(client, rubric)
    watch(client, run.id, lambda: client.resume_run(run.id), as_json=as_json)


@click.command()
@rubric_option
@_judge_option
@_cap_option
@json_option
def regrade(rubric: str, judge: str | None, max_usd: float | None, as_json: bool) -> None:
    """Grade the labelled items again, after a change of rubric or judge."""
    client = open_client()
    run = client.regrade(use_rubric(client, rubric).name, judge=judge, max_usd=max_usd)
    watch(client, run.id, lambda: run, as_json=as_json)


@click.group("run")
def run_() -> None:
    """List, cancel and resume batches of grading."""


@run_.command("list")
def list_runs() -> None:
    """The latest runs, newest first."""
    rows = (
        [
            run.id,
            f"{run.created_at:%Y-%m-%d %H:%M}",
            run.rubric,
            run.status,
            run.total,
            run.graded,
            run.errors,
            describe_cost(run),
        ]
        for run in open_client().runs()
    )
    table(["run", "started (UTC)", "rubric", "status", "items", "graded", "errors", "cost"], rows)


@run_.command()
@click.argument("run_id")
def cancel(run_id: str) -> None:
    """Stop a run. Its grades are kept, and it can be resumed."""
    run = open_client().cancel_run(run_id)
    click.echo(f"Run {run.id} is {run.status}, with {run.finished:,} of {run.total:,} items finished.")


@run_.command()
@click.argument("run_id")
@click.option("--retry-errors", is_flag=True, help="Also grade again the items that ended in an error.")
@_cap_option
@json_option
def resume(run_id: str, retry_errors: bool, max_usd: float | None, as_json: bool) -> None:
    """Go on with a run. With --json, all of its grades are printed."""
    client = open_client()
    watch(
        client, run_id, lambda: client.resume_run(run_id, retry_errors=retry_errors, max_usd=max_usd), as_json=as_json
    )


@click.command()
def worker() -> None:
    """Share the runs and schedules of the servers on JUDGE_DATABASE_URL, without serving requests."""
    settings = load_settings()
    configure_logs(settings.log_level)
    asyncio.run(work_until_stopped(settings, lambda: click.echo("Working. Stop with Ctrl+C.", err=True)))


COMMANDS = [grade, regrade, run_, worker]
