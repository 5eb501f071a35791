from datetime import datetime

import click

from judge.cli.options import json_option, open_client, read_rubric, rubric_option, use_rubric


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
    from judge.cli.terminal import say

    client = open_client()
    drawn = client.open_round(
        use_rubric(client, rubric).name, name=name, size=size, seed=seed, since=since, until=until
    )
    summary = (
        f"Round {drawn.name} holds {len(drawn.items)} of {drawn.population:,} items. Review it with `judge serve`."
    )
    say(drawn.model_dump_json() if as_json else summary)


@round_.command("list")
@rubric_option
def list_rounds(rubric: str) -> None:
    """Oldest first."""
    from judge.cli.terminal import table

    client = open_client()
    rounds = client.rounds(read_rubric(client, rubric).name)
    rows = ([r.name, r.id, len(r.items), r.population, "closed" if r.closed_at else "open"] for r in rounds)
    table(["round", "id", "drawn", "out of", ""], rows)


@round_.command()
@click.argument("name")
@rubric_option
def close(name: str, rubric: str) -> None:
    """Freeze a round's figures."""
    from judge.cli.terminal import say

    client = open_client()
    say(f"Round {client.close_round(read_rubric(client, rubric).name, name).name} is closed.")


COMMANDS = [round_]
