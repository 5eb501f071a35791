from pathlib import Path

import click

from judge.cli.options import FILE, open_client, rubric_option, use_rubric
lazy from judge.cli.terminal import table
lazy from judge.files.rubrics import read_rubric, rubric_yaml, starters


@click.group()
def rubric() -> None:
    """List, show and change rubrics."""


@rubric.command("list")
def list_rubrics() -> None:
    """Stored rubrics, and the starters."""
    stored = {each.name: (each.version, each.rubric) for each in open_client().rubrics()}
    known = {name: ("starter", each) for name, each in starters().items()} | stored
    table(
        ["rubric", "version", "criteria"],
        ([name, version, ", ".join(each.criteria)] for name, (version, each) in known.items()),
    )


@rubric.command()
@click.argument("name")
@click.option("--version", help="By default, the active one.")
def show(name: str, version: str | None) -> None:
    """Print a rubric as YAML. Redirect a starter to a file to make it your own."""
    click.echo(rubric_yaml(open_client().rubric(name, version)), nl=False)


@rubric.command()
@click.argument("file", type=FILE)
def put(file: Path) -> None:
    """Check a YAML file and make it the active version."""
    stored = open_client().put_rubric(read_rubric(file))
    click.echo(f"{stored.name} is at version {stored.version}.")


@rubric.command()
@click.argument("name")
def versions(name: str) -> None:
    """Every version, newest first."""
    rows = ([v.version, f"{v.created_at:%Y-%m-%d %H:%M}", "active" * v.active] for v in open_client().versions(name))
    table(["version", "created (UTC)", ""], rows)


@rubric.command()
@click.argument("name")
@click.argument("version")
def activate(name: str, version: str) -> None:
    """Go back to an earlier version, and to the calibration that it had."""
    client = open_client()
    client.put_rubric(client.rubric(name, version))
    click.echo(f"{name} is at version {version}.")


@rubric.command("carry-over")
@click.argument("criterion")
@rubric_option
def carry_over(criterion: str, rubric: str) -> None:
    """Confirm that reviews given under a criterion's earlier wording still apply."""
    client = open_client()
    click.echo(f"{client.confirm_carry_over(use_rubric(client, rubric).name, criterion).rows:,} reviews now count.")


COMMANDS = [rubric]
