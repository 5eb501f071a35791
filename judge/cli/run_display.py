"""Following a run in the terminal: grades on standard output, and progress and the summary on standard error."""

import sys
from collections import Counter
from collections.abc import Callable

import click
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

from judge.cli.terminal import CANNOT_TELL, INTERRUPTED, note, printable
from judge.client import Client
from judge.core.cost import CostEstimate
from judge.core.grade import Grade
from judge.core.run import Run
lazy from judge.grading.embedded import STARTER_NOTICE

_ERRORS_SHOWN = 3


def watch(client: Client, run_id: str, start: Callable[[], Run], *, as_json: bool) -> None:
    """Start the run and follow it to its end. If this command is stopped, so is the run."""
    console, summary = Console(stderr=True), _Summary()
    columns = ("Grading", BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    bar = Progress(*columns, console=console, transient=True, redirect_stdout=False, disable=not console.is_terminal)
    task = bar.add_task("", total=None)

    def show(run: Run, grades: list[Grade]) -> None:
        bar.update(task, total=run.total, completed=run.finished)
        summary.add(grades)
        lines = "\n".join(grade.model_dump_json() if as_json else _line(grade) for grade in grades)
        if lines and console.is_terminal and sys.stdout.isatty():
            console.out(lines, highlight=False)  # Above the bar.
        elif lines:
            click.echo(lines.encode() if as_json else lines)

    try:
        start()
        with bar:
            run = client.follow_run(run_id, show)
    except KeyboardInterrupt, BrokenPipeError:
        client.cancel_run(run_id)
        note(f"Stopped. The grades so far are kept; go on with: judge run resume {run_id}")
        sys.exit(INTERRUPTED)
    for line in summary.lines(run):
        note(line)
    if run.status != "done" or run.errors > run.graded:
        sys.exit(CANNOT_TELL)


def describe_cost(run: Run) -> str:
    if not run.unpriced:
        return _dollars(run.spent_usd)
    return f"at least {_dollars(run.spent_usd)}" if run.spent_usd else "unknown"


def describe_estimate(estimate: CostEstimate) -> str:
    tokens = estimate.input_tokens + estimate.output_tokens
    cost = f"no known price for {', '.join(estimate.unpriced)}" if estimate.usd is None else _dollars(estimate.usd)
    return f"Estimate, if nothing is cached: {estimate.calls:,} calls, {tokens:,} tokens, {cost}."


class _Summary:
    def __init__(self) -> None:
        self._outcomes, self._error_codes = Counter[str](), Counter[str]()
        self._error_messages: dict[str, str] = {}
        self._missing_fields = Counter[str | None]()
        self._judges: set[str] = set()
        self._cached = 0

    def add(self, grades: list[Grade]) -> None:
        for grade in grades:
            self._outcomes[_outcome(grade)] += 1
            self._judges.add(grade.judge)
            self._cached += grade.cached
            if grade.error:
                self._error_codes[grade.error.code] += 1
                self._error_messages.setdefault(grade.error.code, grade.error.message)
            else:
                self._missing_fields.update(c.reason for c in grade.criteria.values() if c.unscored == "missing_field")

    def lines(self, run: Run) -> list[str]:
        outcomes = self._outcomes.most_common()
        if (unseen := run.finished - self._outcomes.total()) > 0:  # Grades are printed in order, up to the first gap.
            outcomes.append(("stored, to be printed when the run goes on", unseen))
        counts = ", ".join(f"{count:,} {outcome}" for outcome, count in outcomes)
        cached = f" {self._cached:,} came from the cache." if self._cached else ""
        finished = sum(count for _, count in outcomes)
        lines = [f"{finished:,} of {run.total:,} items: {counts or 'none graded'}.{cached}"]
        lines[0] += f" Cost: {describe_cost(run)}."
        for code, count in self._error_codes.most_common(_ERRORS_SHOWN):
            lines.append(f"  {count:,} x {code}: {self._error_messages[code]}")
        for reason, count in self._missing_fields.most_common(_ERRORS_SHOWN):
            lines.append(f"  {count:,} x missing_field: {reason}")
        if run.status != "done":
            higher_cap = " --max-usd USD" if run.reason and run.reason.code == "spending_cap" else ""
            why = f" {run.reason.message}" if run.reason else ""
            lines.append(f"The run is {run.status}.{why} Go on with: judge run resume {run.id}{higher_cap}")
        elif run.errors:
            lines.append(f"Try the errors again with: judge run resume {run.id} --retry-errors")
        if any("embedded/" in judge for judge in self._judges):
            lines.append(STARTER_NOTICE)
        return lines


def _outcome(grade: Grade) -> str:
    if grade.status != "graded":
        return "not scored" if grade.status == "error" else "to review"
    return {True: "passed", False: "failed", None: "graded"}[grade.passed]


def _line(grade: Grade) -> str:
    details = [f"{name}={answer.score}" for name, answer in grade.criteria.items() if answer.score is not None]
    details += [grade.error.code] if grade.error else []
    details += ["a required check failed"] if grade.decided_by == "checks" and not grade.passed else []
    return printable(f"{_outcome(grade):<10}  {grade.item_id}  {' '.join(details)}".rstrip())


def _dollars(usd: float) -> str:
    return f"${usd:,.2f}" if usd >= 0.1 or not usd else f"${usd:.4f}" if usd >= 0.0001 else "under $0.0001"
