from pathlib import Path
from typing import Any

import click

from judge.cli.jobs import job_options, run_job
from judge.cli.options import FILE, NEW_FILE, is_rubric_file, json_option, open_client, read_rubric, rubric_option
lazy from judge.cli.terminal import note, say, table
lazy from judge.core.glossary import format_estimate
lazy from judge.core.rubric import Rubric
lazy from judge.core.trial import Promotion, TrialDetail
lazy from judge.files import rubrics

_CHANGES_SHOWN = 10
_id_argument = click.argument("trial_id", metavar="ID")
_write_option = click.option(
    "--write", type=NEW_FILE, help="Write the version to this YAML file. By default, to the one that --rubric names."
)


@click.group()
def trial() -> None:
    """Test a candidate against the active version, and promote it on the evidence."""


@trial.command()
@click.argument("edit", type=FILE, required=False)
@click.option("--judge", "models", multiple=True, metavar="MODEL", help="Try this judge. Several make a panel.")
@job_options
def start(edit: Path | None, models: tuple[str, ...], **options: Any) -> None:
    """Put an edited rubric file, or another judge, on trial."""
    if bool(edit) == bool(models):
        raise click.UsageError("Give either an edited rubric file or --judge.")
    run_job("trial", edit=edit and rubrics.read_rubric(edit), models=models, **options)


@trial.command()
@job_options
def advance(**options: Any) -> None:
    """Give the open trials the reviews they have not seen. The weekly cycle does this too."""
    run_job("evidence", **options)


@trial.command("list")
@rubric_option
@json_option
def list_trials(rubric: str, as_json: bool) -> None:
    """Newest first."""
    client = open_client()
    found = client.trials(read_rubric(client, rubric).name)
    if as_json:
        for each in found:
            say(each.model_dump_json())
        return
    rows = ([t.id, t.status, t.candidate.summary, t.overall and format_estimate(t.overall.gain)] for t in found)
    table(["trial", "status", "candidate", "gain in correlation"], rows)


@trial.command()
@_id_argument
@rubric_option
@json_option
def show(trial_id: str, rubric: str, as_json: bool) -> None:
    """The difference, the evidence, and the items fixed and broken."""
    client = open_client()
    detail = client.trial(read_rubric(client, rubric).name, trial_id)
    if as_json:
        say(detail.model_dump_json())
    else:
        _print_trial(detail)


@trial.command()
@_id_argument
@rubric_option
@_write_option
@click.option("--force", is_flag=True, help="Promote a candidate that its trial has not recommended.")
@click.option(
    "--keep-reviews/--drop-reviews", default=None, help="For reworded criteria: whether earlier reviews still apply."
)
def promote(trial_id: str, rubric: str, write: Path | None, force: bool, keep_reviews: bool | None) -> None:
    """Make a candidate the active version, refit the calibration, and write the YAML file."""
    client = open_client()
    name = read_rubric(client, rubric).name
    detail = client.trial(name, trial_id)
    file = _file_to_write(rubric, write, detail)
    _print_trial(detail)
    if detail.trial.reworded and keep_reviews is None:
        reworded = ", ".join(detail.trial.reworded)
        raise click.UsageError(f"The wording of {reworded!r} changes. Add --keep-reviews or --drop-reviews.")
    _finish(client.promote(name, trial_id, force=force, reviews_still_apply=keep_reviews), file)


@trial.command("roll-back")
@_id_argument
@rubric_option
@_write_option
def roll_back(trial_id: str, rubric: str, write: Path | None) -> None:
    """Undo a promotion: go back to the earlier version and its calibration."""
    client = open_client()
    name = read_rubric(client, rubric).name
    file = _file_to_write(rubric, write, client.trial(name, trial_id))
    _finish(client.roll_back(name, trial_id), file)


@trial.command()
@_id_argument
@rubric_option
def withdraw(trial_id: str, rubric: str) -> None:
    """End a trial, so that it spends nothing more."""
    client = open_client()
    click.echo(f"Trial {client.withdraw_trial(read_rubric(client, rubric).name, trial_id).id} is withdrawn.")


@trial.command()
@_id_argument
@click.argument("file", type=NEW_FILE)
@rubric_option
@click.option("--with-text", is_flag=True, help="Copy in the text of the stored items that its examples point to.")
def export(trial_id: str, file: Path, rubric: str, with_text: bool) -> None:
    """Write a candidate to a new YAML file, to edit it or to use it elsewhere."""
    if file.exists():
        raise click.BadParameter("it exists already. Choose another name", param_hint="FILE")
    client = open_client()
    detail = client.trial(read_rubric(client, rubric).name, trial_id)
    candidate = detail.trial.candidate.rubric
    rubrics.write_rubric(_with_text(detail) if with_text else candidate, file)
    note(f"Wrote {file}." + " It holds customers' text, which erasing an item will not reach." * with_text)


def _with_text(detail: TrialDetail) -> Rubric:
    examples = [example.model_dump(exclude={"item_id", "content_hash"}) for example in detail.examples]
    return detail.trial.candidate.rubric.changed(examples=examples)


def _file_to_write(rubric: str, write: Path | None, detail: TrialDetail) -> Path | None:
    """Checked before anything changes. Left stale, the file would bring the old version back when it is next used."""
    file = write or (Path(rubric) if is_rubric_file(rubric) else None)
    if file and file.suffix.lower() not in (".yaml", ".yml"):
        raise click.UsageError(f"{file} is no YAML file. Name one with --write.")
    known = detail.trial.active_version, detail.trial.candidate.rubric.version
    if file and file.exists() and rubrics.read_rubric(file).version not in known:
        raise click.UsageError(f"{file} has changes that are in neither version. Name another file with --write.")
    return file


def _finish(done: Promotion, file: Path | None) -> None:
    say(done.summary)
    if file:
        rubrics.write_rubric(done.rubric, file)
        note(f"Wrote {file}.")
    else:
        note("If you keep this rubric in a file, run this again with --write FILE: the file is now out of date.")


def _print_trial(detail: TrialDetail) -> None:
    found = detail.trial
    say(f"{detail.difference}\n\nTrial {found.id} is {found.status}. {found.candidate.summary} {found.summary}")
    if found.by_criterion:
        rows = (
            [name, *map(format_estimate, (c.active, c.candidate, c.gain))] for name, c in found.by_criterion.items()
        )
        table(["correlation with reviewers", "active", "candidate", "gain"], rows)
    for title, changes in (("Fixed", found.fixed), ("Broken", found.broken)):
        if changes:
            more = f" and {len(changes) - _CHANGES_SHOWN} more" if len(changes) > _CHANGES_SHOWN else ""
            say(f"{title}: {', '.join(f'{c.item_id} ({c.criterion})' for c in changes[:_CHANGES_SHOWN])}{more}")
