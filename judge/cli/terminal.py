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

BAD_INPUT, CANNOT_TELL, INTERRUPTED = 2, 3, 130
_ID = re.compile(r"[0-9a-f]{12,24}")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(value: object) -> str:
    return _CONTROL.sub("\N{REPLACEMENT CHARACTER}", "" if value is None else str(value))


def say(message: str) -> None:
    click.echo(printable(message))


def note(message: str) -> None:
    """To standard error, which keeps standard output fit for a pipe."""
    click.echo(printable(message), err=True)


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    cells = [[printable(cell) for cell in row] for row in rows]
    for position, title in enumerate(header):
        holds_ids = all(_ID.fullmatch(row[position]) for row in cells)  # They are copied, so they stay on one line.
        grid.add_column(Text(printable(title)), overflow="fold", no_wrap=holds_ids)
    for row in cells:
        grid.add_row(*map(Text, row))
    Console(width=None if sys.stdout.isatty() else 200).print(grid)


def fail(error: BaseException) -> NoReturn:
    """Turn a refusal into a message and an exit status. Anything else is raised again: a bug keeps its traceback."""
    cause = error.__context__ if isinstance(error, click.Abort) else error  # A question turns Ctrl+C into Abort.
    if isinstance(cause, KeyboardInterrupt):  # click would exit with 1, which here means that a gate failed.
        sys.exit(INTERRUPTED)
    if isinstance(error, Refusal):
        note(f"Error: {error}")
        sys.exit(BAD_INPUT if error.status < 500 else CANNOT_TELL)
    if isinstance(error, OSError) and error.filename:
        note(f"Error: {error.filename}: {error.strerror}")
        sys.exit(BAD_INPUT)
    raise error
