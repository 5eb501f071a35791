"""Running a suite: call the target, grade, mark each test, and decide."""

import asyncio
from collections.abc import Sequence
from contextlib import aclosing
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from judge.core.base import fingerprint
from judge.core.rubric import Rubric
from judge.core.suite import Behaviour, Case, Suite
from judge.core.suite_run import BehaviourResult, CaseMeasurements, CaseResult, Measurements, Metric, Outcome, SuiteRun
from judge.suites import measuring
from judge.suites.app import App, TargetError
from judge.suites.behaviours import Attempted, Marks, mark
from judge.suites.changes import Changer, changer
from judge.suites.deciding import decide
from judge.suites.planning import plan
from judge.suites.sampling import Grader, Sample, Sampler
from judge.suites.targets import open_target


@dataclass(frozen=True)
class Finished:
    run: SuiteRun
    samples: list[Sample]
    """Every call of the target, for recording."""


async def run_suite(suite: Suite, rubric: Rubric | None, grade: Grader, folder: Path = Path()) -> Finished:
    """`grade` should give raw grades. Paths in the suite are read from `folder`. The outcome is by thresholds."""
    tests = plan(suite, rubric)
    changers = {test.name: changer(test.change, suite, folder) for test in tests if test.change}
    async with aclosing(open_target(suite, folder)) as app:
        sampler = Sampler(suite, app, rubric, grade)
        tasks = [asyncio.create_task(_try_case(case, tests, rubric, changers, app, sampler)) for case in suite.cases]
        try:
            tried = await asyncio.gather(*tasks)
        finally:
            for task in tasks:
                task.cancel()

    originals = [own for own, _ in tried]
    changed = [sample for _, by_test in tried for each in by_test.values() for sample in each.changed or ()]
    every_sample = [*(sample for own in originals for sample in own), *changed]
    measurements = _measure(suite, rubric, originals, every_sample)
    results = []
    for test in tests:
        attempts = [by_test[test.name] for _, by_test in tried if test.name in by_test]
        marks = await asyncio.to_thread(mark, test, rubric, attempts)
        results.append(_add_test(measurements, suite, test, attempts, marks))

    run = SuiteRun(
        suite=suite.name,
        target=suite.target.label,
        outcome="cannot_tell",
        capabilities=list(dict.fromkeys([*suite.capabilities, *(test.capability for test in tests)])),
        tests=results,
        figures={
            name: measuring.figure(measurements, name)
            for name in (*measuring.criterion_metrics(rubric), *measuring.REPLY_METRICS)
        },
        measurements=measurements,
    )
    return Finished(decide(run, None, suite.gate), every_sample)


async def _try_case(
    case: Case,
    tests: Sequence[Behaviour],
    rubric: Rubric | None,
    changers: dict[str, Changer],
    app: App,
    sampler: Sampler,
) -> tuple[list[Sample], dict[str, Attempted]]:
    """The outputs on the unchanged case are shared by all of its tests."""
    has_standard = measuring.can_fail(rubric) or case.checks
    covering = [test for test in tests if test.covers(case) and (has_standard or not test.is_plain)]
    if case.fault and not app.can_stage(case):
        return [], {test.name: Attempted(case, skipped="The target cannot stage a fault.") for test in covering}
    originals = await sampler.repeat(case, graded=True) if covering or rubric else []

    async def attempt(test: Behaviour) -> Attempted:
        if test.change is None:
            return Attempted(case, originals)
        try:
            changed = await changers[test.name](case)
        except TargetError as error:
            return Attempted(case, error=f"The change failed: {error}")
        if changed is None:
            return Attempted(case, skipped="The change did not apply.")
        return Attempted(case, originals, await sampler.repeat(changed, graded=test.needs_grades))

    attempts = await asyncio.gather(*map(attempt, covering))
    return originals, {test.name: attempted for test, attempted in zip(covering, attempts, strict=True)}


def _measure(suite: Suite, rubric: Rubric | None, originals: list[list[Sample]], samples: list[Sample]) -> Measurements:
    judges = measuring.counted_judges(rubric, (sample.grade for sample in samples))
    judge = measuring.judge_name(judges)
    for sample in samples:
        if sample.grade and not sample.grade.error and sample.grade.judge not in (*judges, "checks"):
            sample.error = f"It was graded by {sample.grade.judge}, and the rest by {judge}."
            sample.grade = None
    cases = {}
    for case, own in zip(suite.cases, originals, strict=True):
        cases[case.name] = measured = CaseMeasurements(content_hash=_identity(case), slices=_slices(suite, case))
        for sample in own:
            if not sample.crashed:
                measuring.add_reply(measured, sample.reply)
                if rubric:
                    measuring.add_scores(measured, rubric, sample.grade)
    return Measurements(
        name=suite.name,
        fake=suite.target.fake or any(sample.reply.fake for sample in samples if sample.reply),
        rubric=rubric.name if rubric else None,
        rubric_version=rubric.version if rubric else None,
        judge=judge,
        models=sorted({sample.reply.model for sample in samples if sample.reply and sample.reply.model}),
        outputs=len(samples),
        target_errors=sum(sample.reply is None and not sample.crashed for sample in samples),
        judge_errors=sum(bool(sample.reply and sample.error) for sample in samples),
        metrics={**measuring.criterion_metrics(rubric), **measuring.REPLY_METRICS},
        cases=cases,
    )


def _identity(case: Case) -> str:
    """A case pairs with its baseline only while it asks, and demands, the same."""
    demands = case.model_dump(mode="json", include={"checks", "variants", "people"}, exclude_defaults=True)
    return fingerprint(case.content_hash, demands)[:12]


def _slices(suite: Suite, case: Case) -> list[str]:
    tags = [tag for tag in case.tags if tag.partition(":")[0] in suite.slices]
    return list(dict.fromkeys([*([f"language:{case.language}"] if case.language else []), *tags]))


def _add_test(
    measurements: Measurements, suite: Suite, test: Behaviour, attempts: Sequence[Attempted], marks: Sequence[Marks]
) -> BehaviourResult:
    metric, threshold = f"tests.{test.name}", suite.threshold if test.threshold is None else test.threshold
    asked = {"kind", "checks", "change", "watch", "expect", "tolerance"}
    seed = suite.seed if test.change and test.change.perturb else None
    definition = fingerprint(test.model_dump(mode="json", include=asked, exclude_defaults=True), seed)[:12]
    measurements.metrics[metric] = Metric(definition=definition)
    cases = []
    for attempted, marked in zip(attempts, marks, strict=True):
        if marked.values:
            measurements.cases[attempted.case.name].values[metric] = [each and round(each, 4) for each in marked.values]
        cases.append(_case_result(attempted.case, marked, threshold))

    outcomes = {case.outcome for case in cases}
    outcome: Outcome = "passed" if outcomes - {"skipped"} == {"passed"} else "cannot_tell"
    slices = {name: measuring.figure(measurements, metric, name) for name in measuring.slice_names(measurements)}
    return BehaviourResult(
        **test.model_dump(include={"name", "kind", "capability", "must_pass"}),
        threshold=threshold,
        outcome="failed" if "failed" in outcomes else outcome,
        rate=measuring.figure(measurements, metric),
        slices={name: rate for name, rate in slices.items() if rate.n},
        cases=cases,
    )


def _case_result(case: Case, marks: Marks, threshold: float) -> CaseResult:
    scored = [value for value in marks.values if value is not None]
    unscored = len(marks.values) - len(scored)
    result = CaseResult(case=case.name, outcome="skipped", scored=len(scored), unscored=unscored, reason=marks.reason)
    if marks.values:
        result.rate = fmean(scored) if scored else None
        reachable = (sum(scored) + unscored) / len(marks.values)
        if reachable < threshold - 1e-9 and not marks.excused:
            result.outcome = "failed"
        elif len(scored) > unscored and (marks.excused or fmean(scored) >= threshold - 1e-9):
            result.outcome = "passed"
        else:
            result.outcome = "cannot_tell"
    return result
