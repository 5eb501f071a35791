import os

import pytest

pytest_plugins = ["tests.support.browser", "tests.support.workspace"]


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture(autouse=True)
def _own_settings(monkeypatch):
    """A developer's own variables must not point a test at real data."""
    for name in os.environ:
        if name.startswith("JUDGE_"):
            monkeypatch.delenv(name)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI installs every tool, so a skip there means that a test has silently stopped running."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"Nothing may be skipped in CI: {report.longrepr}"
    return report
