import pytest

from judge import local
from tests.manual.reader import Reader
from tests.manual.team import Team, judging
from tests.support.workspace import JUDGE


@pytest.fixture
def team(provider, tmp_path, monkeypatch):
    """In an empty folder, with no settings but the judges."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("JUDGE_MODELS", f"{JUDGE},openai/gpt-4o")
    provider.respond = judging
    with local.Client() as client:
        yield Team(client)


@pytest.fixture
def read(team, monkeypatch):
    return lambda page: Reader(page, team.client, monkeypatch)
