"""A rubric, a provider and a bench for tests of grading. Import the fixtures by name."""

import pytest

from judge.core.rubric import Rubric
from judge.grading.bench import Bench
from judge.settings import Settings
from tests.support.provider import Provider

ACCURACY = {"question": "Is it right?", "levels": {1: "Wrong", 3: "Partly", 5: "Right"}, "pass_at": 4}
RUBRIC = Rubric(name="reply", criteria={"accuracy": ACCURACY})
GPT, CLAUDE, GEMINI = "openai/gpt-4o-mini", "openai/claude-sonnet-4", "openai/gemini-2.5-pro"


@pytest.fixture(name="provider")
def provider_fixture(monkeypatch):
    monkeypatch.setattr("judge.llm.model.FIRST_BACKOFF", 0.001)
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    with Provider() as provider:
        for name, value in provider.env.items():
            monkeypatch.setenv(name, value)
        yield provider


def bench_of(*models, cache=None, **settings):
    return Bench(Settings(models=list(models or [GPT]), **settings), cache)
