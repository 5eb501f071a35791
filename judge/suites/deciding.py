"""A run's outcome: by its thresholds, or by the gate where there is a baseline."""

from judge.core.suite_run import BehaviourResult, GateSettings, Measurements, SuiteRun
from judge.suites.gate import compare, some_of, too_many_errors


def decide(run: SuiteRun, baseline: Measurements | None, settings: GateSettings) -> SuiteRun:
    comparison = compare(baseline, run.measurements, settings) if baseline else None
    run = run.model_copy(update={"comparison": comparison})
    failures, doubts = [], []
    for test in run.tests:
        if run.is_gated(test):
            continue
        if test.outcome == "failed":
            failed = [case.case for case in test.cases if case.outcome == "failed"]
            failures.append(f"{test.name}: under {test.threshold:.0%} on {some_of(failed)}.")
        elif test.outcome == "cannot_tell":
            doubts.append(f"{test.name}: {_doubt(test)}.")

    if comparison:
        (failures if comparison.outcome == "failed" else doubts).extend(comparison.reasons)
    elif errors := too_many_errors(run.measurements, settings):
        doubts.insert(0, f"{errors}.")
    outcome = "failed" if failures else "cannot_tell" if doubts else "passed"
    return run.model_copy(update={"outcome": outcome, "reasons": [*failures, *doubts]})


def _doubt(test: BehaviourResult) -> str:
    unknown = [case.case for case in test.cases if case.outcome == "cannot_tell"]
    return f"too little was scored on {some_of(unknown)}" if unknown else "it applied to no case"
