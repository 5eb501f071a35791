from datetime import datetime
from pathlib import Path

import click

from judge.cli.options import FILE, NEW_FILE, json_option, open_client, read_rubric, rubric_option, use_rubric
lazy from judge.cli.terminal import say, table


@click.group("round")
def round_() -> None:
    """Draw samples for people to review."""


@round_.command("open")
@rubric_option
@click.option("--name", help="The ISO week by default. The same name gives the same round.")
@click.option("--size", type=int, default=50, show_default=True)
@click.option("--seed", type=int)
@click.option("--since", type=click.DateTime(), metavar="DATE", help="In UTC.")
@click.option("--until", type=click.DateTime(), metavar="DATE", help="In UTC, exclusive.")
@json_option
def open_round(
    rubric: str,
    name: str | None,
    size: int,
    seed: int | None,
    since: datetime | None,
    until: datetime | None,
    as_json: bool,
) -> None:
    """Draw a round from the items that no earlier round had."""
    client = open_client()
    drawn = client.open_round(
        use_rubric(client, rubric).name, name=name, size=size, seed=seed, since=since, until=until
    )
    summary = (
        f"Round {drawn.name} holds {len(drawn.items)} of {drawn.population:,} items. "
        "Review it with `judge serve`, or send it out with `judge round sheet`."
    )
    say(drawn.model_dump_json() if as_json else summary)


@round_.command("list")
@rubric_option
def list_rounds(rubric: str) -> None:
    """Oldest first."""
    client = open_client()
    rounds = client.rounds(read_rubric(client, rubric).name)
    rows = ([r.name, r.id, len(r.items), r.population, "closed" if r.closed_at else "open"] for r in rounds)
    table(["round", "id", "drawn", "out of", ""], rows)


@round_.command()
@click.argument("name")
@rubric_option
def close(name: str, rubric: str) -> None:
    """Freeze a round's figures."""
    client = open_client()
    say(f"Round {client.close_round(read_rubric(client, rubric).name, name).name} is closed.")


@round_.command()
@click.argument("name")
@rubric_option
@json_option
def progress(name: str, rubric: str, as_json: bool) -> None:
    """Who has answered how much, and how long it takes."""
    client = open_client()
    found = client.round_progress(read_rubric(client, rubric).name, name)
    if as_json:
        say(found.model_dump_json())
        return
    say(f"{found.reviewed} of {found.items} reviewed, {found.reviewed_twice} twice, {found.conflicts} in conflict.")
    if found.without_text or found.unrouted:
        say(f"{found.without_text} have no text to show, and {found.unrouted} fit no reviewer's tags and languages.")
    rows = ([r.name, r.answered, r.skipped, r.seconds_per_item and round(r.seconds_per_item)] for r in found.reviewers)
    table(["reviewer", "answered", "skipped", "seconds each"], rows)


@round_.command()
@click.argument("name")
@click.argument("file", type=NEW_FILE)
@rubric_option
def sheet(name: str, file: Path, rubric: str) -> None:
    """Write a round to FILE as a blind spreadsheet (xlsx)."""
    if file.suffix.lower() != ".xlsx":
        raise click.BadParameter("the name must end in .xlsx", param_hint="FILE")
    if file.exists():
        raise click.BadParameter("it exists already and may hold answers. Choose another name", param_hint="FILE")
    client = open_client()
    file.write_bytes(client.round_sheet(read_rubric(client, rubric).name, name))
    say(f"Wrote {file}. When it comes back filled in, take it in with `judge round return`.")


@round_.command("return")
@click.argument("file", type=FILE)
@rubric_option
@click.option("--reviewer", help="Outranks the name written in the sheet.")
def return_sheet(file: Path, rubric: str, reviewer: str | None) -> None:
    """Take in the answers of a filled spreadsheet."""
    client = open_client()
    back = client.return_sheet(
        read_rubric(client, rubric).name, file.read_bytes(), file_name=file.name, reviewer=reviewer
    )
    say(f"Round {back.round_name}: {back.rows} new answers from {back.reviewer}, who has done {back.items} items.")
    if back.left_out:
        say(f"{back.left_out} do not count in the round: it had closed, or the judge's answer had been shown.")


COMMANDS = [round_]
