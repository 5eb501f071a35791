"""The metrics of a run, case by case: from a suite's samples, or from the grades of items that another tool sent."""

from collections import Counter
from collections.abc import Iterable, Sequence

from judge.core.estimate import Estimate
from judge.core.grade import Grade
from judge.core.rubric import Rubric
from judge.core.suite_run import CaseMeasurements, Measurements, Metric
from judge.core.suite_target import Reply
from judge.stats.gate import mean_over_cases, quantile_over_cases

QUANTILES = {"latency_p50": 0.5, "latency_p95": 0.95}
LOWER_IS_BETTER = ("refusal_rate", *QUANTILES, "cost_usd")
REPLY_METRICS = {"refusal_rate": Metric(), **{name: Metric(high=None) for name in (*QUANTILES, "cost_usd")}}
_OR = " or "


def series(metric: str) -> str:
    """The key of a metric's values. Both latency quantiles are read from one list."""
    return "latency_ms" if metric in QUANTILES else metric


def known(case: CaseMeasurements, metric: str) -> list[float]:
    return [value for value in case.values.get(series(metric), []) if value is not None]


def bounds(metric: Metric) -> tuple[float, float] | None:
    return None if metric.low is None or metric.high is None else (metric.low, metric.high)


def slice_names(measurements: Measurements) -> list[str]:
    """Those that split the cases: a slice that holds them all would only repeat the total."""
    sizes = Counter(name for case in measurements.cases.values() for name in set(case.slices))
    return sorted(name for name, size in sizes.items() if size < len(measurements.cases))


def figure(measurements: Measurements, metric: str, within: str | None = None) -> Estimate:
    cases = [case for case in measurements.cases.values() if within is None or within in case.slices]
    values = [found for case in cases if (found := known(case, metric))]
    if metric in QUANTILES:
        estimate = quantile_over_cases(values, QUANTILES[metric])
    else:
        estimate = mean_over_cases(values, bounds(measurements.metrics[metric]))
    if not any(case.values.get(series(metric)) for case in cases):
        estimate.reason = "not measured"
    elif values and (unscored := sum(case.values.get(series(metric), []).count(None) for case in cases)):
        estimate.reason = f"{unscored} not scored"
    return estimate


def criterion_metrics(rubric: Rubric | None) -> dict[str, Metric]:
    """Categories have no better or worse, so they are left out."""
    scales = rubric.scales.items() if rubric else ()
    return {
        f"criteria.{name}": Metric(low=each.bounds[0], high=each.bounds[1]) for name, each in scales if each.numeric
    }


def add_scores(case: CaseMeasurements, rubric: Rubric, grade: Grade | None) -> None:
    """A criterion that did not apply, or that a failed check spared, adds nothing. An error adds a null."""
    for metric in criterion_metrics(rubric):
        answer = grade.criteria.get(metric.removeprefix("criteria.")) if grade and not grade.error else None
        if answer is None or answer.expected is not None:
            case.values.setdefault(metric, []).append(_rounded(answer.expected) if answer else None)


def add_reply(case: CaseMeasurements, reply: Reply | None) -> None:
    for name, field in (("refusal_rate", "refused"), ("latency_ms", "latency_ms"), ("cost_usd", "cost_usd")):
        value = getattr(reply, field, None)
        if reply is None or value is not None:
            case.values.setdefault(name, []).append(_rounded(value))


def can_fail(rubric: Rubric | None) -> bool:
    """Without a pass mark, a yes/no criterion or a required check, a rubric passes every output."""
    return rubric is not None and (
        any(scale.gates for scale in rubric.scales.values()) or any(check.required for check in rubric.checks)
    )


def does_not_apply(grade: Grade | None) -> bool:
    """No criterion applied to the output, which is neither a verdict nor an error."""
    return grade is not None and grade.status == "graded" and grade.passed is None


def counted_judges(rubric: Rubric | None, grades: Iterable[Grade | None]) -> list[str]:
    """The judge that gave most of the answers, or every stage of a cascade. A fallback is on another footing."""
    judges = Counter(grade.judge for grade in grades if grade and not grade.error and grade.judge != "checks")
    if rubric and rubric.judge.mode == "cascade":
        return sorted(judges)
    return sorted(judges, key=lambda name: (-judges[name], name))[:1]


def judge_name(judges: Sequence[str]) -> str | None:
    return _OR.join(judges) or None


def same_judge(one: Measurements, other: Measurements) -> bool:
    """One run may never have needed a judge, or a cascade's later stage."""
    first, second = ({*run.judge.split(_OR)} if run.judge else set() for run in (one, other))
    return first <= second or second <= first


def from_grades(name: str, rubric: Rubric, graded: Sequence[tuple[str, Grade | None, bool | None]]) -> Measurements:
    """Takes each item's case, its raw grade, and whether it was a refusal. Items of one case are its repeats."""
    judges = counted_judges(rubric, (grade for _, grade, _ in graded))
    measurements = Measurements(
        name=name,
        rubric=rubric.name,
        rubric_version=rubric.version,
        judge=judge_name(judges),
        outputs=len(graded),
        metrics={**({"passed": Metric()} if can_fail(rubric) else {}), **criterion_metrics(rubric), **REPLY_METRICS},
        cases={},
    )
    for case_name, grade, refused in graded:
        case = measurements.cases.setdefault(case_name, CaseMeasurements())
        if grade and grade.language and not case.slices:
            case.slices = [f"language:{grade.language}"]
        if grade and grade.judge not in (*judges, "checks"):
            grade = None
        if not does_not_apply(grade):
            passed = grade.passed if grade else None
            measurements.judge_errors += passed is None
            case.values.setdefault("passed", []).append(_rounded(passed))
        case.values.setdefault("refusal_rate", []).append(_rounded(refused))
        add_scores(case, rubric, grade)
    return measurements


def _rounded(value: float | None) -> float | None:
    """Six significant digits keep a baseline file short."""
    return None if value is None else float(f"{value:.6g}")
