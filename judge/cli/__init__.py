"""The `judge` command. Commands hold no logic, and import what is heavy only when they run."""

import gc
import sys
from typing import Any

import click

from judge.cli import (
    calibration,
    demo,
    exports,
    importing,
    keys,
    operations,
    refinement,
    rounds,
    rubrics,
    runs,
    serve,
    suites,
)
lazy from judge.cli.terminal import fail


class _Judge(click.Group):
    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except click.ClickException, click.exceptions.Exit:
            raise
        except (Exception, KeyboardInterrupt) as error:
            fail(error)


@click.group(cls=_Judge, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="calibrated-judge")
def main() -> None:
    """Grade LLM outputs, and learn what your own experts would say of them.

    Start with `judge demo`. Then, on your own outputs: grade, round open, serve, report.

    Commands work on the data in JUDGE_HOME (.judge), or on the server at JUDGE_URL if that is set.

    Exit status: 0 fine, 1 a gate failed, 2 bad input, 3 too little could be graded to tell.
    """
    # At Python's default, imports and calls in flight keep setting off searches of the whole heap.
    gc.set_threshold(25_000)
    # litellm prepares each call in a thread. Waiting the default 5 ms for their turn, calls bunch up and run late.
    sys.setswitchinterval(0.001)


for _area in (
    demo,
    serve,
    runs,
    rubrics,
    importing,
    exports,
    rounds,
    calibration,
    refinement,
    suites,
    keys,
    operations,
):
    for _command in _area.COMMANDS:
        _command.short_help = _command.get_short_help_str(limit=200)  # Wrapped in the list, not cut off.
        main.add_command(_command)
