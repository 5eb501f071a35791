import sys
from contextlib import redirect_stdout
from pathlib import Path

import click

from judge.cli.options import FILE, NEW_FILE, json_option, open_client, read_rubric, rubric_option
lazy from judge.cli.terminal import note, say, table
lazy from judge.core.suite_run import EXIT_STATUS, Comparison, GateSettings, SuiteRun
lazy from judge.reports import suite_junit, suite_markdown
lazy from judge.reports.suite_tables import Summary, summarise_comparison, summarise_history, summarise_run
lazy from judge.suites import files
lazy from judge.suites.harvest import add_cases, cases_from
lazy from judge.suites.run_file import run_suite_file


def _with_folder(_context: click.Context, _option: click.Parameter, path: Path | None) -> Path | None:
    """Before the run, so that a bad path loses no results."""
    if path:
        path.parent.mkdir(parents=True, exist_ok=True)
    return path


_markdown_option = click.option(
    "--markdown", type=NEW_FILE, callback=_with_folder, help="Write a comment for a pull request."
)
_junit_option = click.option("--junit", type=NEW_FILE, callback=_with_folder, help="Write JUnit XML.")


@click.group()
def suite() -> None:
    """Test your own app, and block a change that makes it worse."""


@suite.command()
@click.argument("file", type=FILE)
@click.option("--baseline", type=FILE, help="Let the gate decide, against this file.")
@click.option("--save-baseline", type=NEW_FILE, callback=_with_folder, help="Write this run as a baseline.")
@click.option("--record", type=NEW_FILE, callback=_with_folder, help="Keep the outputs, as JSON Lines.")
@click.option("--target", metavar="YAML_OR_PATH", help="Another target, such as 'recorded: outputs.jsonl'.")
@click.option("--model", help="Another model for the target.")
@click.option("--repeats", type=int)
@click.option("--label", help="A name for the run in the history, such as a commit.")
@_markdown_option
@_junit_option
@json_option
def run(
    file: Path,
    baseline: Path | None,
    save_baseline: Path | None,
    record: Path | None,
    target: str | None,
    model: str | None,
    repeats: int | None,
    label: str | None,
    markdown: Path | None,
    junit: Path | None,
    as_json: bool,
) -> None:
    """Run a suite file. Exit status: 0 passed, 1 failed, 3 cannot tell."""
    wanted = files.overridden(files.read_suite(file), target=target, model=model, repeats=repeats)
    client = open_client()
    with redirect_stdout(sys.stderr):  # A target may print.
        result = run_suite_file(client, file, suite=wanted, baseline=baseline, record=record, label=label)
    if save_baseline and (why_not := files.write_baseline(save_baseline, result.measurements, wanted.gate)):
        note(f"No baseline was written: {why_not}.")
    _finish(result, summarise_run(result, client.suite_history(result.suite)), markdown, junit, as_json)


@suite.command()
@click.argument("baseline")
@click.argument("current")
@click.option("--suite", "suite_file", type=FILE, help="Use this suite file's gate settings.")
@click.option("--critical", multiple=True, metavar="METRIC", help="A metric that can block. Repeat for more.")
@click.option("--regrade", is_flag=True, help="Grade two runs of items again, with one rubric and judge.")
@_markdown_option
@_junit_option
@json_option
def compare(
    baseline: str,
    current: str,
    suite_file: Path | None,
    critical: tuple[str, ...],
    regrade: bool,
    markdown: Path | None,
    junit: Path | None,
    as_json: bool,
) -> None:
    """Put two runs through the gate. Each is a suite run's id, the id of a run of items, or a baseline file."""
    gate = files.read_suite(suite_file).gate if suite_file else GateSettings()
    gate.critical = list(critical) or gate.critical
    old, new = (
        files.read_baseline(Path(side)) if Path(side).suffix or Path(side).is_file() else side
        for side in (baseline, current)
    )
    result = open_client().compare_runs(old, new, gate=gate, regrade=regrade)
    _finish(result, summarise_comparison(result), markdown, junit, as_json)


@suite.command()
@click.argument("name", metavar="NAME_OR_PATH")
@click.option("--runs", type=int, default=20, show_default=True)
@json_option
def history(name: str, runs: int, as_json: bool) -> None:
    """Show a suite's stored rates, and any slow decline."""
    found = open_client().suite_history(files.read_suite(Path(name)).name if Path(name).is_file() else name, runs)
    if as_json:
        click.echo(found.model_dump_json())
    else:
        _show(summarise_history(found))


@suite.command()
@click.argument("file", type=NEW_FILE, callback=_with_folder)
@rubric_option
@click.option("--limit", type=click.IntRange(1), default=100, show_default=True, help="How many of the latest to take.")
def add(file: Path, rubric: str, limit: int) -> None:
    """Add failed and flagged items, with their reviews, to a suite file or a YAML file of cases."""
    client = open_client()
    failures = client.failures(read_rubric(client, rubric).name, limit)
    added = add_cases(file, cases_from(failures))
    say(f"Added {len(added)} cases to {file}, from {len(failures)} failed or flagged items.")
    if len(added) < len(failures):
        say("The other items have no input, or one that is already a case.")
    if added:
        say("They hold your users' text: read them before you commit.")


@suite.command()
@click.argument("file", type=NEW_FILE, default="hostile.yaml", callback=_with_folder)
def new(file: Path) -> None:
    """Write the starter suite: injected instructions, forged approvals and failing providers."""
    with file.open("xb") as stream:
        stream.write(files.STARTER.read_bytes())
    say(f"Wrote {file}. Put your app in its `target`, then run `judge suite run {file}`.")


def _show(summary: Summary) -> None:
    for each in summary.tables:
        say(f"{each.title}\n")
        table(each.header, each.rows)
        say("")
    say("\n".join([summary.headline, *summary.lines]))


def _finish(
    result: SuiteRun | Comparison, summary: Summary, markdown: Path | None, junit: Path | None, as_json: bool
) -> None:
    if as_json:
        click.echo(result.model_dump_json())
    else:
        _show(summary)
    if markdown:
        markdown.write_text(suite_markdown.markdown(summary), encoding="utf-8")
    if junit:
        junit.write_text(suite_junit.junit(result), encoding="utf-8")
    sys.exit(EXIT_STATUS[result.outcome])


COMMANDS = [suite]
