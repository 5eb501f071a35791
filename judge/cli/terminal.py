"""Printing. Users' text is never read as markup or as terminal control codes."""

import re
import sys
from collections.abc import Iterable, Sequence
from typing import NoReturn

import click
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from judge.core.errors import Refusal

BAD_INPUT, CANNOT_TELL = 2, 3
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(value: object) -> str:
    return _CONTROL.sub("\N{REPLACEMENT CHARACTER}", "" if value is None else str(value))


def say(message: str) -> None:
    click.echo(printable(message))


def note(message: str) -> None:
    """To standard error, which keeps standard output fit for a pipe."""
    click.echo(printable(message), err=True)


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for title in header:
        grid.add_column(Text(printable(title)), overflow="fold")
    for row in rows:
        grid.add_row(*(Text(printable(cell)) for cell in row))
    Console(width=None if sys.stdout.isatty() else 200).print(grid)


def fail(error: Exception) -> NoReturn:
    """Turn a refusal into a message and an exit status. Anything else is a bug, and keeps its traceback."""
    if isinstance(error, Refusal):
        note(f"Error: {error}")
        sys.exit(BAD_INPUT if error.status < 500 else CANNOT_TELL)
    if isinstance(error, OSError) and error.filename:
        note(f"Error: {error.filename}: {error.strerror}")
        sys.exit(BAD_INPUT)
    raise error
