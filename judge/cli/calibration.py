import sys
from pathlib import Path

import click

from judge.cli.options import NEW_FILE, json_option, open_client, read_rubric, rubric_option
lazy from judge.cli.terminal import note, say, table
lazy from judge.core.calibration import Calibration
lazy from judge.core.glossary import format_estimate
lazy from judge.core.report import Report, kappa_gate
lazy from judge.reports.html import render_html
lazy from judge.reports.markdown import render_markdown

_judge_option = click.option("--judge", help="By default, the one with most grades.")


@click.group()
def calibration() -> None:
    """Fit the map from the judge's scores to your reviewers', or roll it back."""


@calibration.command()
@rubric_option
@_judge_option
def fit(rubric: str, judge: str | None) -> None:
    """Fit, and activate the fit if it beats what is served on held-out labels."""
    client = open_client()
    print_fit(client.calibrate(read_rubric(client, rubric).name, judge))


@calibration.command("list")
@rubric_option
def list_calibrations(rubric: str) -> None:
    """Every fit, newest first."""
    client = open_client()
    fits = client.calibrations(read_rubric(client, rubric).name)
    rows = ([f.id, f"{f.created_at:%Y-%m-%d}", f.rubric_version, f.judge, "active" * f.active, f.reason] for f in fits)
    table(["id", "fitted", "rubric version", "judge", "", "evidence"], rows)


@calibration.command()
@click.argument("calibration_id", metavar="ID")
@rubric_option
def activate(calibration_id: str, rubric: str) -> None:
    """Roll back to an earlier fit."""
    client = open_client()
    print_fit(client.set_calibration_active(read_rubric(client, rubric).name, calibration_id))


@calibration.command()
@click.argument("calibration_id", metavar="ID")
@rubric_option
def withdraw(calibration_id: str, rubric: str) -> None:
    """Let the judge's own scores decide again."""
    client = open_client()
    client.set_calibration_active(read_rubric(client, rubric).name, calibration_id, active=False)
    click.echo(f"Calibration {calibration_id} is withdrawn.")


@click.command()
@rubric_option
@click.option("--round", "round_name", metavar="NAME", help="By default, all labels are used.")
@_judge_option
@click.option("--output", "-o", type=NEW_FILE, help="Write the whole report to a .html, .md or .json file.")
@click.option("--min-kappa", type=float, help="For CI: exit 1 if any kappa is below this, 3 if one cannot be told.")
@json_option
def report(
    rubric: str, round_name: str | None, judge: str | None, output: Path | None, min_kappa: float | None, as_json: bool
) -> None:
    """Can the judge be trusted, and how good are the outputs?"""
    if output and output.suffix.lower() not in (".html", ".md", ".json"):
        raise click.BadParameter("the name must end in .html, .md or .json", param_hint="--output")
    client = open_client()
    found = client.report(read_rubric(client, rubric).name, round=round_name, judge=judge)
    if as_json:
        say(found.model_dump_json())
    else:
        print_report(found)
    if output:
        output.write_text(_render(found, output.suffix.lower()), encoding="utf-8")
        note(f"Wrote {output}.")
    if min_kappa is not None:
        gate = kappa_gate(found, min_kappa)
        note("\n".join(gate.reasons))
        sys.exit(gate.exit_status)


def print_fit(fitted: Calibration) -> None:
    say(f"Calibration {fitted.id} is {'active' if fitted.active else 'not active'}. {fitted.reason}")


def print_report(found: Report) -> None:
    say(f"{found.rubric} {found.rubric_version}, judged by {found.judge or 'no judge yet'}. {found.basis}")
    say(f"{found.totals.grades:,} grades, of which {found.totals.errors:,} could not be scored.\n")
    figures = {
        name: [each.agreement.kappa, each.agreement.spearman, each.mean, each.pass_rate]
        for name, each in found.criteria.items()
    }
    header = ["criterion", "kappa", "Spearman", "human mean", "human pass rate"]
    table(header, ([name, *map(format_estimate, estimates)] for name, estimates in figures.items()))
    for name, each in found.criteria.items():
        say(f"\n{name}: {each.verdict.title}. {each.verdict.summary} {each.verdict.action}")


def _render(found: Report, suffix: str) -> str:
    if suffix == ".json":
        return found.model_dump_json(indent=2)
    return render_html(found) if suffix == ".html" else render_markdown(found)


COMMANDS = [calibration, report]
