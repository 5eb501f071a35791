"""Suite results as JUnit XML. It is red exactly when the exit status is."""

import re
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from judge.core.suite_run import Comparison, Outcome, SuiteRun
from judge.reports.suite_tables import FAKE, describe_change

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_TAGS = {"failed": "failure", "cannot_tell": "error", "skipped": "skipped"}


def junit(result: SuiteRun | Comparison) -> str:
    root = Element("testsuites")
    comparison = result.comparison if isinstance(result, SuiteRun) else result
    fake = bool(comparison and comparison.fake) or (isinstance(result, SuiteRun) and result.measurements.fake)
    name = (result.suite if isinstance(result, SuiteRun) else "gate") + " (fake target)" * fake

    overall = SubElement(root, "testsuite", name=name)
    _add_case(overall, "outcome", result.outcome, " ".join(result.reasons))
    if fake:
        SubElement(overall, "system-out").text = FAKE
    if comparison:
        group = SubElement(root, "testsuite", name=f"{name}: against the baseline")
        for row in comparison.metrics:
            metric, old, new, change, _, verdict = describe_change(row)
            blocks = row.critical and row.verdict == "worse" and comparison.outcome == "failed"
            outcome = "failed" if blocks else "passed" if row.verdict in ("better", "within_noise") else "skipped"
            _add_case(group, metric, outcome, f"{old} to {new}, change {change}: {verdict}")
    if isinstance(result, SuiteRun):
        _add_tests(root, name, result)

    for element in (root, *root):
        element.set("tests", str(len(element.findall(".//testcase"))))
        for total, tag in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
            element.set(total, str(len(element.findall(f".//{tag}"))))
    indent(root)
    return _NOT_XML.sub("\ufffd", '<?xml version="1.0" encoding="utf-8"?>\n' + tostring(root, "unicode") + "\n")


def _add_tests(root: Element, name: str, run: SuiteRun) -> None:
    for test in run.tests:
        group = SubElement(root, "testsuite", name=f"{name}: {test.name}")
        for case in test.cases:
            rate = "not scored" if case.rate is None else f"{case.rate:.0%} against a threshold of {test.threshold:.0%}"
            message = f"{rate}. {case.reason or ''}".strip()
            if case.gated and case.outcome != "passed":
                _add_case(group, case.case, "skipped", f"Left to the gate: {message}")
            else:
                _add_case(group, case.case, case.outcome, message)


def _add_case(group: Element, name: str, outcome: Outcome | str, message: str) -> None:
    case = SubElement(group, "testcase", classname=group.attrib["name"], name=name)
    if tag := _TAGS.get(outcome):
        SubElement(case, tag, message=message)
    elif message:
        SubElement(case, "system-out").text = message
