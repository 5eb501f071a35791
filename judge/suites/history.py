"""A suite's rates across stored runs, and whether any is sliding."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

from judge.core.suite_run import History, Measurements, SuiteRun, Trend
from judge.stats.trend import trend
from judge.suites.measuring import LOWER_IS_BETTER, known, same_judge, slice_names

_ALPHA = 0.025


def history(suite: str, runs: Sequence[SuiteRun]) -> History:
    """Takes runs oldest first. Each is measured against the cases, rubric and judge of the latest."""
    latest = runs[-1].measurements
    rates = {
        (metric, within): _comparable_rates([run.measurements for run in runs], metric, within)
        for metric in latest.metrics
        if metric not in LOWER_IS_BETTER
        for within in (None, *slice_names(latest))
    }
    rates = {key: values for key, values in rates.items() if any(value is not None for value in values)}
    trends = []
    for (metric, within), values in rates.items():
        change, chance = trend(values)
        declining = chance < _ALPHA / len(rates)
        trends.append(Trend(metric=metric, slice=within, values=values, change=change, declining=declining))
    return History(suite=suite, runs=[run.in_brief() for run in runs], trends=trends)


def _comparable_rates(runs: Sequence[Measurements], metric: str, within: str | None) -> list[float | None]:
    """Each case is measured from its own average, so that adding hard cases does not look like a decline."""
    latest = runs[-1]
    wanted = {name: case.content_hash for name, case in latest.cases.items() if within in (None, *case.slices)}
    means = [
        {
            name: fmean(values)
            for name, case in run.cases.items()
            if name in wanted and wanted[name] == case.content_hash and (values := known(case, metric))
        }
        if _alike(run, latest, metric)
        else {}
        for run in runs
    ]
    by_case = defaultdict(list)
    for run_means in means:
        for name, mean in run_means.items():
            by_case[name].append(mean)
    usual = {name: fmean(values) for name, values in by_case.items()}
    return [
        fmean(each.values()) - fmean(map(usual.__getitem__, each)) + fmean(usual.values()) if each else None
        for each in means
    ]


def _alike(run: Measurements, latest: Measurements, metric: str) -> bool:
    same_footing = (run.fake, run.rubric_version) == (latest.fake, latest.rubric_version)
    return same_judge(run, latest) and same_footing and run.metrics.get(metric) == latest.metrics[metric]
