"""The gate: did the app get worse than its baseline, by more than noise?"""

from collections.abc import Sequence
from fnmatch import fnmatchcase

from judge.core.errors import BadInput, Conflict
from judge.core.estimate import Estimate
from judge.core.suite_run import CaseMeasurements, Comparison, GateSettings, Measurements, MetricChange
from judge.stats.gate import paired_mean, paired_quantile
from judge.suites.measuring import LOWER_IS_BETTER, QUANTILES, bounds, known, same_judge, series, slice_names

Pair = tuple[CaseMeasurements, CaseMeasurements]
Pairs = Sequence[Pair]

# The chance of blocking an unchanged app, shared out by Bonferroni's rule. Together they are 5%.
_ALPHA_OVERALL = 0.045
_ALPHA_SLICES = 0.005
# Never looser than the 95% interval that is shown, so a blocked metric's interval leaves out zero.
_ALPHA_SHOWN = 0.025
# A fall of this share of the scale is not waved through as noise just because the cases are few.
_COLLAPSE = 0.5


def compare(baseline: Measurements, current: Measurements, settings: GateSettings) -> Comparison:
    _refuse_unlike(baseline, current)
    refuse_unknown_metrics(settings, list(current.metrics))
    paired = paired_cases(baseline, current)
    pairs = list(paired.values())
    shared = [name for name in current.metrics if name in baseline.metrics]
    critical = _critical(shared, settings)
    measured = [name for name in shared if any(known(old, name) or known(new, name) for old, new in pairs)]
    tested = max(1, len(critical.intersection(measured)))

    def change(metric: str, within: str | None, alpha: float) -> MetricChange:
        some = [pair for pair in pairs if within is None or within in pair[1].slices]
        row = _change(metric, some, current, settings, min(alpha, _ALPHA_SHOWN))
        return row.model_copy(update={"slice": within, "critical": metric in critical})

    rows = [change(metric, None, _ALPHA_OVERALL / tested) for metric in shared]
    doubts = [*_too_many_errors(baseline, "the baseline", settings), *_too_many_errors(current, "this run", settings)]
    if 2 * len(pairs) < len(baseline.cases):
        doubts.append(f"Only {len(pairs)} of the baseline's {len(baseline.cases)} cases are in this run unchanged.")
    if not critical.intersection(measured):
        doubts.append("No critical metric was measured in both runs.")
    untrusted = bool(doubts)
    doubts += [
        f"{row.metric}: {row.change.reason}."
        for row in rows
        if row.critical and (row.verdict == "cannot_tell" or (row.verdict == "not_measured" and _named(row, settings)))
    ]

    slices = slice_names(current)
    for metric in measured:
        if metric in critical:
            sliced = (change(metric, within, _ALPHA_SLICES / tested / len(slices)) for within in slices)
            rows += [row for row in sliced if row.verdict != "not_measured"]
            # As when the app crashes on all Thai input, which may be too few cases to exceed `max_errors`.
            doubts += [
                f"{metric} in {within}: most of this run's results are errors."
                for within in slices
                if _unscored_share([new for _, new in pairs if within in new.slices], metric) > 0.5
            ]
    drops = [_describe_drop(row) for row in rows if row.critical and row.verdict == "worse"]
    blocked = drops and not untrusted
    return Comparison(
        outcome="failed" if blocked else "cannot_tell" if doubts else "passed",
        reasons=drops if blocked else doubts,
        notes=_notes(baseline, current, paired),
        fake=baseline.fake or current.fake,
        paired_cases=len(pairs),
        metrics=sorted(rows, key=lambda row: shared.index(row.metric)),
    )


def paired_cases(baseline: Measurements, current: Measurements) -> dict[str, Pair]:
    return {
        name: (old, new)
        for name, old in baseline.cases.items()
        if (new := current.cases.get(name)) and new.content_hash == old.content_hash
    }


def refuse_other_rubric(baseline: Measurements, rubric: str | None, version: str | None) -> None:
    if (baseline.rubric, baseline.rubric_version) != (rubric, version):
        old = f"{baseline.rubric} {baseline.rubric_version}" if baseline.rubric else "none"
        raise _unlike(f"the baseline's rubric is {old} and this run's is {f'{rubric} {version}' if rubric else 'none'}")


def _unlike(difference: str) -> Conflict:
    advice = "Regrade the baseline's outputs, or record a new baseline."
    return Conflict(f"These runs cannot be compared: {difference}. {advice}", code="not_comparable")


def _refuse_unlike(baseline: Measurements, current: Measurements) -> None:
    refuse_other_rubric(baseline, current.rubric, current.rubric_version)
    if not same_judge(baseline, current):
        raise _unlike(f"the baseline was graded by {baseline.judge} and this run by {current.judge}")
    for name, metric in current.metrics.items():
        if baseline.metrics.get(name, metric) != metric:
            raise _unlike(f"{name} is defined differently in each")


def refuse_unknown_metrics(settings: GateSettings, metrics: Sequence[str]) -> None:
    for pattern in (*(settings.critical or ()), *settings.tolerance):
        if not any(_matches(name, pattern) for name in metrics):
            raise BadInput(f"The gate names {pattern!r}, but the metrics are: {', '.join(metrics)}.")


def _critical(shared: list[str], settings: GateSettings) -> set[str]:
    if settings.critical is None:
        return set(shared).difference(LOWER_IS_BETTER)
    return {name for name in shared if any(_matches(name, pattern) for pattern in settings.critical)}


def _matches(metric: str, pattern: str) -> bool:
    return metric == pattern or fnmatchcase(metric, pattern)


def _named(row: MetricChange, settings: GateSettings) -> bool:
    return row.metric in (settings.critical or ())


def _change(metric: str, pairs: Pairs, current: Measurements, settings: GateSettings, alpha: float) -> MetricChange:
    values = [(known(old, metric), known(new, metric)) for old, new in pairs]
    both = [pair for pair in values if all(pair)]
    if not both:
        one_sided = any(old or new for old, new in values)
        reason = "no case was scored in both runs" if one_sided else "neither run measured it"
        change = Estimate.undefined(reason, method="paired by case")
        return MetricChange(
            metric=metric, critical=False, change=change, verdict="cannot_tell" if one_sided else "not_measured"
        )

    before, after = zip(*both, strict=True)
    ends = bounds(current.metrics[metric])
    span = ends[1] - ends[0] if ends else None
    if metric in QUANTILES:
        found = paired_quantile(before, after, QUANTILES[metric], alpha)
    else:
        found = paired_mean(before, after, alpha, span)
    row = MetricChange(
        metric=metric,
        critical=False,
        baseline=found.before,
        current=found.after,
        change=found.change,
        verdict="cannot_tell",
    )
    sign = -1 if metric in LOWER_IS_BETTER else 1
    gain = sign * (found.after - found.before)
    tolerance = max((each for name, each in settings.tolerance.items() if _matches(metric, name)), default=0)
    unscored = max(_unscored_share([pair[side] for pair in pairs], metric) for side in (0, 1))

    if found.least is not None and found.most is not None:
        least_gain, most_gain = sorted((sign * found.least, sign * found.most))
        if most_gain < -tolerance - 1e-12:
            row.verdict = "worse"
        else:
            row.verdict = "better" if least_gain > 1e-12 else "within_noise"
    elif span:
        row.verdict = "within_noise"
    if row.verdict == "within_noise" and span and gain <= -_COLLAPSE * span - tolerance:
        row.verdict, row.change.reason = "cannot_tell", "it fell sharply, but on too few cases to be sure"
    if row.verdict != "worse" and _is_lost(pairs, metric):
        row.verdict, row.change.reason = "cannot_tell", "most of the baseline's cases have no value in this run"
    if unscored > settings.max_errors:
        row.verdict, row.change.reason = "cannot_tell", f"{unscored:.0%} of one run's results were not scored"
    return row


def _is_lost(pairs: Pairs, metric: str) -> bool:
    kept = [bool(known(new, metric)) for old, new in pairs if known(old, metric)]
    return 2 * sum(kept) < len(kept)


def _unscored_share(cases: Sequence[CaseMeasurements], metric: str) -> float:
    values = [value for case in cases for value in case.values.get(series(metric), [])]
    return values.count(None) / max(1, len(values))


def _too_many_errors(run: Measurements, which: str, settings: GateSettings) -> list[str]:
    reason = too_many_errors(run, settings)
    return [f"In {which}, {reason}."] if reason else []


def too_many_errors(run: Measurements, settings: GateSettings) -> str | None:
    if run.target_errors + run.judge_errors <= settings.max_errors * run.outputs:
        return None
    return (
        f"{run.target_errors} target errors and {run.judge_errors} judge errors in {run.outputs} outputs "
        f"are more than the {settings.max_errors:.0%} allowed"
    )


def _describe_drop(row: MetricChange) -> str:
    where = f" in {row.slice}" if row.slice else ""
    return f"{row.metric}{where} went from {row.baseline:.4g} to {row.current:.4g}, which is more than noise."


def _notes(baseline: Measurements, current: Measurements, paired: dict[str, Pair]) -> list[str]:
    verdicts = [name for name in current.metrics if name == "passed" or name.startswith("tests.")]
    broken = [
        name
        for name, (old, new) in paired.items()
        if any(set(known(old, metric)) == {1} and set(known(new, metric)) == {0} for metric in verdicts)
    ]
    lost = [name for name, pair in paired.items() if any(_is_lost([pair], metric) for metric in verdicts)]
    lists = {
        "Cases that had a result and now have none": lost,
        "Cases that always passed a test and now always fail it": broken,
        "Cases that are new or were edited, so not compared": [name for name in current.cases if name not in paired],
        "Cases only in the baseline": [name for name in baseline.cases if name not in current.cases],
        "Metrics only in the baseline": [name for name in baseline.metrics if name not in current.metrics],
        "Metrics that the baseline lacks": [name for name in current.metrics if name not in baseline.metrics],
    }
    return [f"{title}: {some_of(names)}." for title, names in lists.items() if names]


def some_of(names: Sequence[str]) -> str:
    return ", ".join(names[:5]) + (f" and {len(names) - 5} more" if len(names) > 5 else "")
