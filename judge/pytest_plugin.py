"""The `judge` fixture, and suite files as tests.

Every pytest run loads this and reads each of its names, which would set off `lazy` imports. So functions import.
"""

from __future__ import annotations

from collections.abc import Generator, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

from judge.integrations import NotGraded

if TYPE_CHECKING:
    from judge.client import Client
    from judge.integrations.assertions import Assertions

# pytest and its JUnit XML call a failure an error when it happened in any phase but "call".
_GRADING = "grading"


@pytest.fixture(scope="session")
def judge_client() -> Iterator[Client]:
    """The server at JUDGE_URL or, without one, this process. Override it to connect in another way."""
    from judge.connect import connect

    with connect() as client:
        yield client


@pytest.fixture
def judge(judge_client: Client) -> Assertions:
    """Asserts that an output meets a rubric, or that a function does at a pass rate."""
    from judge.integrations.assertions import Assertions

    return Assertions(judge_client)


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addini("judge_suites", "Patterns of suite files to collect.", "args", ["*.suite.yaml", "*.suite.yml"])


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> SuiteFile | None:
    if any(map(file_path.match, parent.config.getini("judge_suites"))):
        return SuiteFile.from_parent(parent, path=file_path)
    return None


class SuiteFile(pytest.File):
    """One test, since the gate decides a suite as a whole. `NAME.baseline.json` beside it is its baseline."""

    def collect(self) -> Iterator[pytest.Function]:
        from judge.core.errors import Refusal
        from judge.suites.files import read_suite

        try:
            suite = read_suite(self.path)
        except Refusal as refusal:
            raise self.CollectError(str(refusal)) from None
        baseline = self.path.with_name(f"{self.path.stem.removesuffix('.suite')}.baseline.json")

        def run(judge: Assertions) -> None:
            __tracebackhide__ = True
            judge.assert_suite(self.path, baseline=baseline if baseline.exists() else None)

        yield _SuiteTest.from_parent(self, name=suite.name + " (fake target)" * suite.target.fake, callobj=run)


class _SuiteTest(pytest.Function):
    """A function, so that the project's fixtures apply to it."""

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"suite {self.name}"


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport(call: pytest.CallInfo[None]) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    if call.when == "call" and call.excinfo and call.excinfo.errisinstance(NotGraded):
        # Not an expected failure either: under xfail, a judge that is down would go unnoticed.
        vars(report).pop("wasxfail", None)
        vars(report).update(when=_GRADING, outcome="failed")
    return report


@pytest.hookimpl(tryfirst=True)
def pytest_report_teststatus(report: pytest.CollectReport | pytest.TestReport) -> tuple[str, str, str] | None:
    return ("error", "E", "ERROR") if report.when == _GRADING else None
