"""Fixtures for the whole product in one process: a provider, a data folder, a client and a command line."""

import pytest
from click.testing import CliRunner

from judge.core.rubric import Rubric
from tests.support.postgresql import Cluster, binaries
from tests.support.provider import Provider

JUDGE = "openai/gpt-4o-mini"
RUBRIC = Rubric.model_validate(
    {
        "name": "replies",
        "criteria": {
            "accuracy": {"question": "Is it right?", "levels": {1: "Wrong", 3: "Partly", 5: "Right"}, "pass_at": 4},
            "polite": {"question": "Is it polite?"},
        },
    }
)


def pytest_addoption(parser):
    parser.addoption("--postgresql", action="store_true", help="give tests a throwaway PostgreSQL in place of SQLite")


@pytest.fixture(scope="session")
def postgresql(request):
    if not binaries():
        (pytest.fail if request.config.getoption("postgresql") else pytest.skip)("PostgreSQL is not installed")
    with Cluster(fsync="off") as cluster:
        yield cluster


@pytest.fixture
def postgresql_url(postgresql):
    return postgresql.new_database()


@pytest.fixture
def provider(monkeypatch):
    with Provider() as running:
        for name, value in running.env.items():
            monkeypatch.setenv(name, value)
        yield running


@pytest.fixture
def database_url(request, tmp_path):
    """An empty database: SQLite or, with --postgresql, PostgreSQL, unless the test asks for "sqlite"."""
    if request.config.getoption("postgresql") and getattr(request, "param", None) != "sqlite":
        return request.getfixturevalue("postgresql_url")
    return f"sqlite:///{tmp_path / 'judge.db'}"


@pytest.fixture
def environment(provider, database_url, tmp_path, monkeypatch, _own_settings):
    """Settings for one empty workspace that is judged by the loopback provider."""
    monkeypatch.setenv("JUDGE_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("JUDGE_DATABASE_URL", database_url)
    monkeypatch.setenv("JUDGE_MODELS", JUDGE)


@pytest.fixture
def client(environment):
    """An owner's client, with RUBRIC stored."""
    from judge import local

    with local.Client() as owner:
        owner.put_rubric(RUBRIC)
        yield owner


@pytest.fixture
def client_with(client):
    """`client_with(role, name)` gives a client of the same workspace that holds a new key."""
    from judge.client import Client

    def make(role, name=None, **routing):
        secret = client.issue_key(name or role, role, **routing).secret
        return Client("http://localhost", secret, transport=client.http.transport)

    return make


@pytest.fixture
def run(environment, tmp_path, monkeypatch):
    """`run("report", "-r", "replies")` runs a command in an empty folder and gives click's result."""
    from judge.cli import main

    monkeypatch.chdir(tmp_path)
    return lambda *words: CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)
