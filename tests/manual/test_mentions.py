"""Commands that the manual names in passing, in a sentence or a table, exist and have the options shown."""

import re

import click
import pytest

from judge.cli import main
from tests.support.manual import DOCS

PAGES = [DOCS.parent / "README.md", *sorted(DOCS.rglob("*.md"))]
MENTIONS = {found for page in PAGES for found in re.findall(r"(?:`|run: )judge ([^`\n]+)", page.read_text("utf-8"))}


@pytest.mark.parametrize("mention", sorted(MENTIONS))
def test_a_mentioned_command_exists(mention):
    command, words = main, mention.split()
    while isinstance(command, click.Group) and words and not words[0].startswith("-"):
        command = command.commands[words.pop(0)]
    options = {name for each in command.get_params(click.Context(command)) for name in each.opts + each.secondary_opts}
    assert {word for word in words if word.startswith("-")} <= options | {"--help"}
