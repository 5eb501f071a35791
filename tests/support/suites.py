"""Running a suite against a plain function, with no files, database or judge."""

import asyncio
import sys
import types
from unittest.mock import patch

from judge.core.grade import CriterionGrade, Grade
from judge.core.suite import Suite
from judge.core.suite_run import CaseMeasurements, Measurements, Metric
from judge.core.verdict import decide
from judge.suites.runner import run_suite


def scoring(level_of, judge="judge-a"):
    """A grader for tests.support.workspace.RUBRIC. `level_of(item)` gives the accuracy, or None for a failure."""

    async def grade(rubric, item):
        level = level_of(item)
        names = {"item_id": item.name, "rubric": rubric.name, "rubric_version": rubric.version}
        names["judge"] = judge(item) if callable(judge) else judge
        if level is None:
            return decide(rubric, Grade(**names, error={"code": "timeout", "message": "No reply."}))
        criteria = {
            "accuracy": CriterionGrade.model_construct(score=level, expected=level, reason="Because."),
            "polite": CriterionGrade(score=True, expected=1),
        }
        if level == "not_applicable":
            criteria = dict.fromkeys(criteria, CriterionGrade(unscored=level))
        return decide(rubric, Grade(**names, criteria={name: criteria[name] for name in rubric.criteria}))

    return grade


def run_with(app, *, rubric=None, grade=None, change=None, target=(), **fields):
    module = types.ModuleType("app_under_test")
    module.app, module.change = app, change
    fields["cases"] = [case if isinstance(case, dict) else {"input": case} for case in fields["cases"]]
    suite = Suite(name="suite", target={"python": "app_under_test:app", **dict(target)}, **fields)
    with patch.object(sys, "path", list(sys.path)):
        sys.modules[module.__name__] = module
        return asyncio.run(run_suite(suite, rubric, grade)).run


def measured(cases, metric="passed", slices=lambda number: [], **fields):
    """Measurements from a list of repeats for each case."""
    key, scale = ("latency_ms" if "latency" in metric else metric), Metric(high=None if "latency" in metric else 1)
    cases = {str(n): CaseMeasurements(values={key: values}, slices=slices(n)) for n, values in enumerate(cases)}
    return Measurements(
        **{"name": "app", "outputs": 5 * len(cases), "metrics": {metric: scale}, "cases": cases} | fields
    )
