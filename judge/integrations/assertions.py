"""What the pytest plugin's `judge` fixture can assert."""

import inspect
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Unpack

from judge.client import Client
from judge.client.calls import wait_for
from judge.client.grades import GradeFields
from judge.core.errors import Refusal
from judge.core.explanation import explain_grade
from judge.core.grade import Grade
from judge.core.item import Content, as_text
from judge.core.suite import Case
from judge.core.suite_run import SuiteRun
from judge.integrations import NotGraded
from judge.integrations.grading import AnyRubric, grade_output
from judge.reports.suite_tables import Summary, summarise_run
lazy from judge.suites.run_file import run_suite_file

__tracebackhide__ = True

_GRADED_AT_ONCE = 16
_MOST_SHOWN = 10
_EXCERPT = 200


class Assertions:
    """A fail raises AssertionError. Where there is no verdict, NotGraded is raised instead."""

    def __init__(self, client: Client) -> None:
        self._client = client

    def assert_meets(self, rubric: AnyRubric, output: Content, **fields: Unpack[GradeFields]) -> Grade:
        grade = self._grade(rubric, output, dict(fields))
        if grade.passed is None:
            raise NotGraded(explain_grade(grade))
        if not grade.passed:
            raise AssertionError(_describe(output, grade))
        return grade

    def assert_pass_rate(
        self,
        rubric: AnyRubric,
        function: Callable[[Any], Any],
        inputs: Iterable[Case | Content],
        *,
        at_least: float,
        repeats: int = 1,
        **fields: Unpack[GradeFields],
    ) -> list[Grade]:
        """Call `function`, blocking or async, on each input in turn. A `Case` gives an input its own context.

        Outputs with no verdict count neither way: NotGraded is raised if they could change the outcome.
        """
        cases = [_fields_of(each) for each in inputs] * repeats
        if not cases or not 0 < at_least <= 1:
            raise ValueError("Give at least one input and one repeat, and `at_least` above 0 and at most 1.")
        outputs, pending = [], []
        with ThreadPoolExecutor(_GRADED_AT_ONCE) as graders:
            for case in cases:
                output = function(case["input"])
                outputs.append(wait_for(output) if inspect.iscoroutine(output) else output)
                pending.append(graders.submit(self._grade, rubric, outputs[-1], {**fields, **case}))
        grades = [each.result() for each in pending]

        passed, unknown = (sum(grade.passed is verdict for grade in grades) for verdict in (True, None))
        if passed / len(grades) >= at_least:
            return grades
        undecided = (passed + unknown) / len(grades) >= at_least
        blamed = [
            f"input: {as_text(case['input'])[:_EXCERPT]!r}\n{_describe(output, grade)}"
            for case, output, grade in zip(cases, outputs, grades, strict=True)
            if grade.passed is (None if undecided else False)
        ]
        headline = f"{passed} of {len(grades)} outputs passed and {unknown} were not graded; {at_least:.0%} must pass."
        raise (NotGraded if undecided else AssertionError)("\n\n".join([headline, *blamed[:_MOST_SHOWN]]))

    def assert_suite(self, path: str | Path, *, baseline: str | Path | None = None) -> SuiteRun:
        """Run a suite file. With a baseline file the gate decides, and otherwise the suite's thresholds."""
        with _refusal_is_no_verdict():
            run = run_suite_file(self._client, Path(path), baseline=Path(baseline) if baseline else None)
        if run.outcome != "passed":
            raise (AssertionError if run.outcome == "failed" else NotGraded)(_as_lines(summarise_run(run)))
        return run

    def _grade(self, rubric: AnyRubric, output: Content, fields: dict[str, Any]) -> Grade:
        if output is None:
            raise AssertionError("The output is None.")
        with _refusal_is_no_verdict():
            return grade_output(rubric, output, self._client, **fields)


@contextmanager
def _refusal_is_no_verdict() -> Iterator[None]:
    """A server that is down, or a misspelt rubric, says nothing about the output."""
    try:
        yield
    except Refusal as refusal:
        raise NotGraded(f"Not graded, {refusal.problem.code}: {refusal}") from None


def _fields_of(given: Case | Content) -> dict[str, Any]:
    if not isinstance(given, Case):
        return {"input": given}
    if given.checks:
        raise ValueError("A case's own checks run only in a suite. Put them in the rubric.")
    return given.model_dump(include={"input", "context", "reference", "language", "tags"}, exclude_defaults=True)


def _describe(output: Content, grade: Grade) -> str:
    return f"{explain_grade(grade)}\noutput: {repr(output)[:_EXCERPT]}"


def _as_lines(summary: Summary) -> str:
    lines = [summary.headline, *summary.lines]
    for table in summary.tables:
        lines += ["", table.title, *(" | ".join(row) for row in (table.header, *table.rows))]
    return "\n".join(lines)
