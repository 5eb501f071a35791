"""Which tests a suite runs. Mistakes are refused here, before the first call is paid for."""

from judge.checks import validate_checks
from judge.core.errors import BadInput
from judge.core.rubric import Rubric
from judge.core.suite import Behaviour, Case, Suite
from judge.suites.gate import refuse_unknown_metrics
from judge.suites.measuring import REPLY_METRICS, can_fail, criterion_metrics

PLAIN_TEST = "meets expectations"
_STRICT = "a rubric with a pass_at, a yes/no criterion or a required check"


def plan(suite: Suite, rubric: Rubric | None) -> list[Behaviour]:
    """The suite's tests, and one for its rubric and its cases' own checks if no test already covers those."""
    if not suite.cases:
        raise BadInput(f"The suite {suite.name!r} has no cases. Add `cases` or `cases_from`.")
    if rubric and rubric.compare:
        raise BadInput(f"The rubric {rubric.name!r} compares pairs, but a suite's target gives one output.")
    tests = list(suite.tests)
    plain = [test for test in tests if test.is_plain and not test.change]
    held = [case for case in suite.cases if can_fail(rubric) or case.checks]
    left = [case for case in held if not any(test.covers(case) for test in plain)]
    if left:
        if any(test.name == PLAIN_TEST for test in tests):
            raise BadInput(f"The test name {PLAIN_TEST!r} is taken by the test of the suite's rubric. Rename yours.")
        tests.insert(0, Behaviour(name=PLAIN_TEST, only=[case.name for case in left] if plain else []))
    if not tests:
        raise BadInput(f"The suite {suite.name!r} tests nothing. Add `tests`, checks on its cases, or {_STRICT}.")

    selectors = {name for case in suite.cases for name in (case.name, *case.tags)}
    for test in tests:
        if unknown := set(test.only) - selectors:
            raise BadInput(f"Test {test.name!r}: no case has the id or tag {min(unknown)!r}.")
        _refuse_unanswerable(test, suite, rubric)
    owners: list[tuple[str, Behaviour | Case]] = [("Test", test) for test in tests]
    for noun, owner in [*owners, *(("Case", case) for case in suite.cases)]:
        try:
            validate_checks(owner.checks)
        except BadInput as error:
            raise BadInput(f"{noun} {owner.name!r}: {error}") from None
        if owner.checks and not any(check.required for check in owner.checks):
            raise BadInput(f"{noun} {owner.name!r} could never fail: none of its checks is required.")
    metrics = [*(f"tests.{test.name}" for test in tests), *criterion_metrics(rubric), *REPLY_METRICS]
    refuse_unknown_metrics(suite.gate, metrics)
    return tests


def _refuse_unanswerable(test: Behaviour, suite: Suite, rubric: Rubric | None) -> None:
    if not can_fail(rubric):
        if test.is_plain and not any(case.checks for case in suite.cases if test.covers(case)):
            raise BadInput(f"Test {test.name!r} needs checks, or {_STRICT}.")
        if "passed" in test.watch:
            raise BadInput(f"Test {test.name!r} needs {_STRICT}.")
    if rubric is None:
        if test.needs_grades and not test.is_plain:
            raise BadInput(f"Test {test.name!r} needs a rubric for the suite.")
        return
    for path in test.watch:
        source, _, name = path.partition(".")
        if source == "criteria" and name not in rubric.criteria:
            raise BadInput(f"Test {test.name!r} watches {path}, but the criteria are: {', '.join(rubric.criteria)}.")
        if source == "criteria" and test.kind == "directional" and not rubric.scales[name].numeric:
            raise BadInput(f"Test {test.name!r}: {name} is a category, which has no up or down.")
