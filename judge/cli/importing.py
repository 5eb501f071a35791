from pathlib import Path

import click

from judge.cli.options import FILE, mapping_option, open_client, read_rubric, rubric_option, use_rubric
lazy from judge.files.labels import read_reviews, read_scores

_skip_option = click.option("--skip-other-criteria", is_flag=True, help="Pass over criteria that the rubric lacks.")


@click.group("import")
def import_() -> None:
    """Bring in judge scores and human labels that you already have. No model is called."""


@import_.command()
@click.argument("file", type=FILE)
@rubric_option
@click.option("--judge", help="The judge's name or, if the file names judges, the one whose rows to take.")
@mapping_option
@_skip_option
def scores(file: Path, rubric: str, judge: str | None, mapping: dict[str, str], skip_other_criteria: bool) -> None:
    """Import a judge's scores, all or nothing."""
    client = open_client()
    rows = read_scores(file, read_rubric(client, rubric), mapping, judge, skip_other_criteria=skip_other_criteria)
    added = client.import_scores(use_rubric(client, rubric).name, rows)
    click.echo(f"Imported {added.rows:,} scores for {added.items:,} items.")


@import_.command()
@click.argument("file", type=FILE)
@rubric_option
@click.option("--reviewer", help="Whose labels these are, where the file does not say.")
@mapping_option
@_skip_option
def reviews(file: Path, rubric: str, reviewer: str | None, mapping: dict[str, str], skip_other_criteria: bool) -> None:
    """Import people's labels for items that are already graded, all or nothing."""
    client = open_client()
    rows = read_reviews(file, read_rubric(client, rubric), mapping, reviewer, skip_other_criteria=skip_other_criteria)
    added = client.add_reviews(use_rubric(client, rubric).name, rows)
    click.echo(f"Imported {added.rows:,} reviews for {added.items:,} items.")


COMMANDS = [import_]
