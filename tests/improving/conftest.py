import pytest

from tests.support.improving import Team, guessing
from tests.support.workspace import JUDGE


@pytest.fixture
def team(client, provider):
    provider.respond = guessing
    return Team(client, JUDGE)
