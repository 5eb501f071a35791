"""The grading path against a server that we did not write. It tests the protocol, not the model's judgement."""

import os

import pytest

from judge.core.item import Item
from tests.support.bench import ACCURACY, RUBRIC, bench_of

URL = os.environ.get("LLAMA_SERVER_URL")
pytestmark = [
    pytest.mark.anyio,
    pytest.mark.skipif(not URL, reason="set LLAMA_SERVER_URL to a llama-server with a context of 4,096 tokens"),
]


@pytest.fixture
def bench(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "none")
    return bench_of("openai/local", timeout=120, model={"openai/local": {"api_base": URL}})


async def test_every_kind_of_criterion_is_answered_and_the_rubric_is_read_once(bench):
    intent = {"question": "What does the customer want?", "labels": {"billing": "A refund", "cancel": "To leave"}}
    rubric = RUBRIC.changed(criteria={"accuracy": ACCURACY, "polite": {"question": "Is it polite?"}, "intent": intent})
    outputs = ["Your refund arrives in five days.", "Go away.", "คืนเงินภายในห้าวัน"]
    grades = [await bench.grade(rubric, Item(input="Where is my refund?", output=output)) for output in outputs]
    assert [grade.status for grade in grades] == ["graded"] * 3
    assert any(grade.criteria["accuracy"].method == "token_probabilities" for grade in grades)
    assert grades[-1].attempts[-1].cached_tokens > 100


async def test_an_item_longer_than_the_context_is_an_error(bench):
    grade = await bench.grade(RUBRIC, Item(output="word " * 9000))
    assert (grade.error.code, len(grade.attempts)) == ("too_long", 1)
