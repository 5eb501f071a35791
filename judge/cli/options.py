"""Options that several commands share, and what they turn into."""

from pathlib import Path

import click

lazy from judge.client import Client
lazy from judge.connect import connect
lazy from judge.core.rubric import Rubric
lazy from judge.files import rubrics

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
NEW_FILE = click.Path(dir_okay=False, writable=True, path_type=Path)


def _pairs(_context: click.Context, _option: click.Parameter, written: tuple[str, ...]) -> dict[str, str]:
    if not all("=" in each for each in written):
        raise click.BadParameter("write it as FIELD=COLUMN, for example output=Answer")
    return {field.strip(): column for field, _, column in (each.partition("=") for each in written)}


rubric_option = click.option(
    "--rubric", "-r", required=True, metavar="NAME_OR_PATH", help="A stored or starter rubric, or a YAML file."
)
mapping_option = click.option(
    "--column", "mapping", multiple=True, metavar="FIELD=COLUMN", callback=_pairs, help="Read a field from this column."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON on standard output.")


def open_client() -> Client:
    """Closed when the command ends."""
    return click.get_current_context().with_resource(connect())


def is_rubric_file(name_or_path: str) -> bool:
    return Path(name_or_path).suffix.lower() in (".yaml", ".yml", ".json") or Path(name_or_path).name != name_or_path


def read_rubric(client: Client, name_or_path: str) -> Rubric:
    """Changes nothing. Call `use_rubric` once the rest of the input has been found good."""
    return rubrics.read_rubric(Path(name_or_path)) if is_rubric_file(name_or_path) else client.rubric(name_or_path)


def use_rubric(client: Client, name_or_path: str) -> Rubric:
    """A rubric given as a file becomes the active version."""
    rubric = read_rubric(client, name_or_path)
    return client.put_rubric(rubric).rubric if is_rubric_file(name_or_path) else rubric
