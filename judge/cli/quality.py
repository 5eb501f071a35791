import json
from collections.abc import Mapping
from typing import Any, Literal

import click

from judge.cli.options import json_option, open_client, read_rubric, rubric_option
lazy from judge.cli.terminal import say, table
lazy from judge.core.glossary import format_estimate


@click.command()
@click.argument("first")
@click.argument("second")
@rubric_option
@click.option("--by", type=click.Choice(["model", "tag"]), default="model", show_default=True)
@click.option("--round", "round_name", metavar="NAME", help="By default, all labels are used.")
@json_option
def difference(
    first: str, second: str, rubric: str, by: Literal["model", "tag"], round_name: str | None, as_json: bool
) -> None:
    """How much better would reviewers find one model's or prompt's outputs than another's?"""
    client = open_client()
    found = client.compare_quality(read_rubric(client, rubric).name, first, second, by=by, round=round_name)
    if as_json:
        _print_json(found)
        return
    rows = [
        [name, figure, *map(format_estimate, sides)]
        for name, each in found.items()
        for figure, *sides in (
            ("mean", each.first.mean, each.second.mean, each.mean),
            ("pass rate", each.first.pass_rate, each.second.pass_rate, each.pass_rate),
        )
    ]
    table(["criterion", "", first, second, "difference"], rows)
    for reason in dict.fromkeys(each.mean.reason for each in found.values() if each.mean.reason):
        say(reason)


@click.command("reviews-needed")
@rubric_option
@click.option("--margin", type=float, default=0.05, show_default=True, help="A share, or with --mean, levels.")
@click.option("--mean", "of_mean", is_flag=True, help="For the mean score, not the pass rate.")
@json_option
def reviews_needed(rubric: str, margin: float, of_mean: bool, as_json: bool) -> None:
    """How many more reviews would it take to know the pass rate to within a margin?"""
    client = open_client()
    found = client.reviews_needed(read_rubric(client, rubric).name, margin, figure="mean" if of_mean else "pass_rate")
    if as_json:
        _print_json(found)
        return
    rows = ([name, format_estimate(e.estimate), e.more_reviews, e.estimate.reason] for name, e in found.items())
    table(["criterion", "mean" if of_mean else "pass rate", f"more items to review for ±{margin:g}", ""], rows)


@click.command()
@click.argument("signal", type=click.Choice(["downvote", "correction", "re_prompt", "drop_off"]))
@click.argument("item_ids", metavar="ITEM_ID...", nargs=-1, required=True)
@rubric_option
def outcome(signal: str, item_ids: tuple[str, ...], rubric: str) -> None:
    """Record what users did after seeing these outputs."""
    client = open_client()
    added = client.add_outcomes(read_rubric(client, rubric).name, [{"item_id": i, "signal": signal} for i in item_ids])
    click.echo(f"Recorded {signal} for {added.items:,} items.")


def _print_json(by_criterion: Mapping[str, Any]) -> None:
    click.echo(json.dumps({name: each.model_dump(mode="json") for name, each in by_criterion.items()}))
