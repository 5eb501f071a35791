"""A run's outcome: by its thresholds, or by the gate where there is a baseline."""

from judge.core.suite_run import BehaviourResult, CaseMeasurements, GateSettings, Measurements, SuiteRun
from judge.suites.gate import compare, paired_cases, some_of, too_many_errors
from judge.suites.measuring import known


def decide(run: SuiteRun, baseline: Measurements | None, settings: GateSettings) -> SuiteRun:
    comparison = compare(baseline, run.measurements, settings) if baseline else None
    before = {name: old for name, (old, _) in paired_cases(baseline, run.measurements).items()} if baseline else {}
    tests = [_with_gated_cases(test, before) for test in run.tests]
    failures, doubts = [], []
    for test in tests:
        held = [case for case in test.cases if not case.gated]
        if failed := [case.case for case in held if case.outcome == "failed"]:
            why = ", which the baseline lacks" if baseline and not test.must_pass else ""
            failures.append(f"{test.name}: under {test.threshold:.0%} on {some_of(failed)}{why}.")
        elif unknown := [case.case for case in held if case.outcome == "cannot_tell"]:
            doubts.append(f"{test.name}: too little was scored on {some_of(unknown)}.")
        elif all(case.outcome == "skipped" for case in test.cases):
            doubts.append(f"{test.name}: it applied to no case.")

    if comparison:
        (failures if comparison.outcome == "failed" else doubts).extend(comparison.reasons)
    elif errors := too_many_errors(run.measurements, settings):
        doubts.insert(0, f"{errors}.")
    outcome = "failed" if failures else "cannot_tell" if doubts else "passed"
    reasons = [*failures, *doubts]
    return run.model_copy(update={"tests": tests, "comparison": comparison, "outcome": outcome, "reasons": reasons})


def _with_gated_cases(test: BehaviourResult, before: dict[str, CaseMeasurements]) -> BehaviourResult:
    """A case that is new, or was edited, has nothing to be compared with, so its threshold is all that can stop it."""
    compared = {name for name, old in before.items() if known(old, f"tests.{test.name}") and not test.must_pass}
    cases = [case.model_copy(update={"gated": case.case in compared}) for case in test.cases]
    return test.model_copy(update={"cases": cases})
