import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from judge.cli.options import NEW_FILE, open_client, read_rubric, rubric_option
lazy from judge.core.export import Exported, ExportFormat

_BY_SUFFIX: dict[str, ExportFormat] = {".csv": "csv", ".jsonl": "jsonl", ".ndjson": "jsonl"}


@click.command()
@click.argument("what", type=click.Choice(["grades", "reviews", "rounds"]))
@rubric_option
@click.option("--output", "-o", type=NEW_FILE, help="A .csv or .jsonl file. By default, standard output.")
@click.option("--format", "form", type=click.Choice(["csv", "jsonl", "rows"]), help="By default, the file's, or csv.")
@click.option("--items", is_flag=True, help="Add each graded item's text, model, source and tags.")
def export(what: Exported, rubric: str, output: Path | None, form: ExportFormat | None, items: bool) -> None:
    """Write a rubric's grades, reviews or rounds as CSV or JSON Lines."""
    if items and what != "grades":
        raise click.UsageError("--items goes with grades only.")
    if not (form := form or _BY_SUFFIX.get(output.suffix.lower() if output else ".csv")):
        raise click.UsageError("End the file's name with .csv or .jsonl, or give --format.")
    client = open_client()
    name = read_rubric(client, rubric).name
    if output is None:
        client.export(name, what, sys.stdout.buffer, format=form, items=items)
        return
    output.parent.mkdir(parents=True, exist_ok=True)
    # Moved into place when whole, so that a broken transfer leaves an earlier export as it was.
    with TemporaryDirectory(dir=output.parent) as folder:
        draft = Path(folder, output.name)
        with draft.open("wb") as stream:
            client.export(name, what, stream, format=form, items=items)
        draft.replace(output)


COMMANDS = [export]
