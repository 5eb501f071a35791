"""Suite results as plain lines and tables, which the terminal and Markdown both show."""

from typing import NamedTuple, get_args

from judge.core.estimate import Estimate
from judge.core.suite_run import BehaviourResult, Comparison, History, Kind, MetricChange, Outcome, SuiteRun

FAKE = "FAKE TARGET: these results come from a stand-in, and say nothing about a real model or app."
OUTCOMES: dict[Outcome, str] = {"passed": "passed", "failed": "FAILED", "cannot_tell": "CANNOT TELL"}
_VERDICTS = {"worse": "WORSE", "within_noise": "within noise", "cannot_tell": "cannot tell"}
_MOST_CASES = 20


class Table(NamedTuple):
    title: str
    header: list[str]
    rows: list[list[str]]


class Summary(NamedTuple):
    headline: str
    lines: list[str]
    tables: list[Table]


def summarise_run(run: SuiteRun, history: History | None = None) -> Summary:
    measured = run.measurements
    judged = f"; rubric {measured.rubric} {measured.rubric_version}, judge {measured.judge or 'not asked'}"
    facts = (
        f"Run {run.id} of {run.target}: {len(measured.cases)} cases, {measured.outputs} outputs, "
        f"{measured.target_errors} target errors, {measured.judge_errors} judge errors{judged * bool(measured.rubric)}."
    )
    gate = run.comparison
    fake = measured.fake or bool(gate and gate.fake)
    lines = [*[FAKE] * fake, *run.reasons, *(gate.notes if gate else ()), *_declines(history), facts]
    tables = [_gate(gate) if gate else None, _tests(run), None if gate else _figures(run), _matrix(run), _cases(run)]
    return Summary(
        f"Suite {run.suite}: {OUTCOMES[run.outcome]}", lines, [each for each in tables if each and each.rows]
    )


def summarise_comparison(comparison: Comparison) -> Summary:
    lines = [*[FAKE] * comparison.fake, *comparison.reasons, *comparison.notes]
    return Summary(f"Gate: {OUTCOMES[comparison.outcome]}", lines, [_gate(comparison)])


def summarise_history(history: History) -> Summary:
    runs = [
        [
            run.id,
            f"{run.created_at:%Y-%m-%d %H:%M}",
            run.label or "",
            run.target + " (fake)" * run.fake,
            OUTCOMES[run.outcome],
        ]
        for run in history.runs
    ]
    trends = [
        [
            _name(trend.metric, trend.slice),
            " ".join(_amount(trend.metric, value) for value in trend.values),
            _estimate(trend.metric, trend.change, signed=True),
            "DECLINING" * trend.declining,
        ]
        for trend in history.trends
    ]
    declining = [_name(trend.metric, trend.slice) for trend in history.trends if trend.declining]
    return Summary(
        f"Suite {history.suite}: " + (f"declining in {', '.join(declining)}" if declining else "no decline shown"),
        [FAKE] * history.runs[-1].fake,
        [
            Table("Runs, oldest first", ["id", "time (UTC)", "label", "target", "outcome"], runs),
            Table("Rates", ["metric", "run by run", "first to last (95% interval)", ""], trends),
        ],
    )


def describe_change(row: MetricChange) -> list[str]:
    verdict = _VERDICTS.get(row.verdict, row.verdict.replace("_", " "))
    return [
        _name(row.metric, row.slice),
        _amount(row.metric, row.baseline),
        _amount(row.metric, row.current),
        _estimate(row.metric, row.change, signed=True),
        str(row.change.n),
        verdict if row.critical else f"{verdict} (not critical)",
    ]


def _declines(history: History | None) -> list[str]:
    return [
        f"Slow decline in {_name(trend.metric, trend.slice)} over {trend.change.n} runs: "
        f"{_estimate(trend.metric, trend.change, signed=True)}."
        for trend in (history.trends if history else ())
        if trend.declining
    ]


def _gate(comparison: Comparison) -> Table:
    header = ["metric", "baseline", "this run", "change (95% interval)", "cases", "verdict"]
    return Table("Against the baseline", header, [describe_change(row) for row in comparison.metrics])


def _tests(run: SuiteRun) -> Table:
    rows = []
    for test in run.tests:
        outcomes = [case.outcome for case in test.cases]
        kinds = ("passed", "failed", "cannot_tell", "skipped")
        cases = ", ".join(f"{outcomes.count(kind)} {kind.replace('_', ' ')}" for kind in kinds if kind in outcomes)
        if excused := sum(case.outcome == "passed" and (case.rate or 0) < test.threshold - 1e-9 for case in test.cases):
            cases += f" ({excused} excused by the target's own variation)"
        rows.append([test.name, _estimate("tests.", test.rate), f"{test.threshold:.0%}", cases, OUTCOMES[test.outcome]])
        rows += [[f"· {name}", _estimate("tests.", rate), "", "", ""] for name, rate in test.slices.items()]
    return Table("Tests", ["test", "pass rate (95% interval)", "threshold", "cases", "by threshold"], rows)


def _figures(run: SuiteRun) -> Table:
    rows = [[name, _estimate(name, figure)] for name, figure in run.figures.items()]
    return Table("Figures", ["metric", "value (95% interval)"], rows)


def _matrix(run: SuiteRun) -> Table:
    def cell(tests: list[BehaviourResult]) -> str:
        return f"{sum(test.outcome == 'passed' for test in tests)} of {len(tests)} passed" if tests else "no test"

    kinds = list(get_args(Kind))
    rows = [
        [row, *(cell([test for test in run.tests if (test.capability, test.kind) == (row, kind)]) for kind in kinds)]
        for row in run.capabilities
    ]
    return Table("Capabilities by kind of test", ["capability", *kinds], rows)


def _cases(run: SuiteRun) -> Table:
    by_test = [
        [
            [test.name, case.case, _amount("tests.", case.rate), (case.reason or "")[:300]]
            for case in test.cases
            if case.outcome in ("failed", "cannot_tell") or not test.rate.n
        ]
        for test in run.tests
    ]
    each = max(1, _MOST_CASES // max(1, sum(map(bool, by_test))))
    rows, total = [row for some in by_test for row in some[:each]], sum(map(len, by_test))
    title = "Cases that did not pass" + (f" ({len(rows)} of {total})" if len(rows) < total else "")
    return Table(title, ["test", "case", "rate", "why"], rows)


def _name(metric: str, within: str | None) -> str:
    return f"{metric} · {within}" if within else metric


def _amount(metric: str, value: float | None, *, signed: bool = False) -> str:
    if value is None:
        return "-"
    sign = "+" * signed
    if metric in ("passed", "refusal_rate") or metric.startswith("tests."):
        return f"{value:{sign}.1%}"
    if metric.startswith("latency"):
        return f"{value:{sign},.0f} ms"
    return f"{value:{sign}.6f} USD" if metric == "cost_usd" else f"{value:{sign}.2f}"


def _estimate(metric: str, estimate: Estimate, *, signed: bool = False) -> str:
    value, low, high = (_amount(metric, each, signed=signed) for each in (estimate.value, estimate.low, estimate.high))
    figure = "" if estimate.value is None else value if estimate.low is None else f"{value} ({low} to {high})"
    return "; ".join(filter(None, (figure, estimate.reason)))
