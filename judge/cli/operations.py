"""Commands for whoever runs the service. All but `erase` use the database directly, whatever JUDGE_URL says."""

import sys
from pathlib import Path
lazy import asyncio

import click

from judge.cli.options import FILE, NEW_FILE, open_client
lazy from judge.cli.terminal import BAD_INPUT, note, say
lazy from judge.service import backup as backups
lazy from judge.service.doctor import examine
lazy from judge.settings import load_settings


@click.command()
def doctor() -> None:
    """Try the settings, the database and one call to each judge. Exits with 1 if any fails."""

    async def states() -> list[str]:
        found: list[str] = []
        async for finding in examine(load_settings()):
            say(f"{finding.state:8} {finding.subject}  {finding.detail}".rstrip())
            found.append(finding.state)
        return found

    sys.exit(int("failed" in asyncio.run(states())))


@click.command()
@click.argument("file", type=NEW_FILE)
def backup(file: Path) -> None:
    """Copy the database to a new file, while the server keeps working."""
    _tell(f"Backed up to {file}", backups.back_up(load_settings(), file))


@click.command()
@click.argument("file", type=FILE)
def restore(file: Path) -> None:
    """Fill an empty database from a backup."""
    _tell("Restored", backups.restore(load_settings(), file))


@click.command()
@click.argument("url")
def move(url: str) -> None:
    """Copy the database to an empty one at URL, such as postgresql://judge@db/judge."""
    _tell("Copied", backups.move(load_settings(), url))
    click.echo("Now set JUDGE_DATABASE_URL to it. The old database is unchanged: delete it once you are satisfied.")


@click.command()
@click.argument("item_ids", metavar="ITEM_ID...", nargs=-1, required=True)
@click.option("--rubric", "-r", metavar="NAME", help="Look the ids up in this rubric only.")
@click.confirmation_option(prompt="Erase the text of these items for good?")
def erase(item_ids: tuple[str, ...], rubric: str | None) -> None:
    """Erase items' text everywhere, with reasons and critiques. Scores stay."""
    erased = open_client().erase_items(item_ids, rubric=rubric)
    say(f"Items erased: {erased.items:,}. Earlier backups and exports still hold their text.")
    for version in erased.still_quoted_by:
        note(f"The text is written out in the rubric {version}, which cannot be changed.")
    if erased.unknown_ids:
        note(f"Error: no item has the id {', '.join(erased.unknown_ids)}.")
        sys.exit(BAD_INPUT)


def _tell(done: str, rows: dict[str, int]) -> None:
    counts = ", ".join(f"{rows[table]:,} {table}" for table in ("rubrics", "items", "grades", "reviews"))
    click.echo(f"{done}: {counts}.")


COMMANDS = [doctor, backup, restore, move, erase]
