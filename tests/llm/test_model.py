import asyncio
import json
import time

import pytest

from judge.llm.model import Model
from judge.llm.pace import Pace
from judge.settings import ModelSettings, Settings
from tests.support.bench import GPT
from tests.support.provider import Reply, cut_off, fault, in_turn

pytestmark = pytest.mark.anyio
HELLO = [{"role": "user", "content": "Hello"}]


def model_at(provider, name, monkeypatch):
    monkeypatch.setenv("OWN", "own-key")
    return Model(name, Settings(model={name: {"api_base": provider.url, "api_key_variable": "OWN"}}))


@pytest.fixture
def clock(monkeypatch):
    """Time in which the pace's waits pass at once."""

    class Clock:
        now = 1000.0
        Lock, Event = asyncio.Lock, asyncio.Event

        def monotonic(self):
            return self.now

        async def sleep(self, seconds):
            self.now += seconds

    clock = Clock()
    monkeypatch.setattr("judge.llm.pace.time", clock)
    monkeypatch.setattr("judge.llm.pace.asyncio", clock)
    return clock


async def test_a_completion_has_its_tool_calls_cost_and_latency(provider):
    call = {"id": "1", "type": "function", "function": {"name": "refund", "arguments": '{"usd": 5}'}}
    provider.respond = lambda _: Reply(None, "tool_calls", message={"tool_calls": [call]})
    outcome = await Model(GPT, Settings()).complete(HELLO)
    assert outcome.answer.tool_calls == [("1", "refund", '{"usd": 5}')]
    assert outcome.cost_usd > 0
    assert outcome.latency_ms > 0


async def test_a_plain_completion_keeps_the_room_that_it_was_given(provider):
    provider.respond = lambda _: cut_off("Once upon")
    outcome = await Model(GPT, Settings()).complete(HELLO, max_tokens=2)
    assert (outcome.answer.text, outcome.answer.finish_reason, len(provider.calls)) == ("Once upon", "length", 1)


async def test_retry_after_is_honoured(provider):
    arrivals, replies = [], in_turn(fault(429, retry_after=0.2), "Hi")
    provider.respond = lambda call: arrivals.append(time.monotonic()) or replies(call)
    assert (await Model(GPT, Settings()).complete(HELLO)).answer.text == "Hi"
    assert arrivals[1] - arrivals[0] >= 0.2


async def test_models_share_the_limit_on_concurrency(provider):
    provider.delay, slots = 0.02, asyncio.Semaphore(3)
    models = [Model(name, Settings(), slots) for name in (GPT, "openai/other")]
    await asyncio.gather(*(model.complete(HELLO) for model in models * 6))
    assert provider.most_in_flight <= 3


async def test_a_burst_of_429s_halves_concurrency_once_and_pauses_every_call(clock):
    pace = Pace(16, ModelSettings())
    for _ in range(16):
        pace.throttled(sent_at=999, pause=5)
    async with pace.turn(1):
        assert (pace.limit, clock.now) == (8, 1005)
    for _ in range(100):
        pace.answered(0)
    assert pace.limit == 16


@pytest.mark.parametrize(
    ("rates", "unforeseen", "seconds"),
    [({"requests_per_minute": 30}, 0, 20), ({"tokens_per_minute": 6000}, 0, 10), ({"tokens_per_minute": 6000}, 50, 15)],
)
async def test_calls_are_spread_to_the_operators_rates(clock, rates, unforeseen, seconds):
    pace = Pace(16, ModelSettings(**rates))
    for _ in range(11):
        async with pace.turn(100):
            pace.answered(unforeseen)
    assert clock.now == pytest.approx(1000 + seconds)


async def test_a_model_with_its_own_key_never_gets_the_providers(provider, monkeypatch):
    model = model_at(provider, GPT, monkeypatch)
    provider.respond = lambda call: fault(401, call.headers["authorization"][7:])
    assert "own-key" not in (await model.complete(HELLO)).error.message
    monkeypatch.delenv("OWN")
    assert "Set OWN" in (await model.complete(HELLO)).error.message
    assert [call.headers["authorization"] for call in provider.calls] == ["Bearer own-key"]


async def test_a_missing_key_is_named_and_not_retried(provider, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    outcome = await Model(GPT, Settings()).complete(HELLO)
    assert (outcome.error.code, len(outcome.attempts)) == ("provider_auth", 1)


@pytest.mark.parametrize(
    ("name", "sent"),
    [
        ("anthropic/claude-sonnet-4-5", '"cache_control": {"type": "ephemeral"}'),
        ("openrouter/openai/gpt-4o", '"transforms": []'),
        ("ollama_chat/llama3.1", '"num_ctx": 8192'),
    ],
)
async def test_providers_are_told_to_cache_the_rubric_and_not_to_truncate(provider, monkeypatch, name, sent):
    monkeypatch.setenv("OLLAMA_API_BASE", provider.url)
    provider.respond = lambda _: fault(401)
    await model_at(provider, name, monkeypatch).complete([{"role": "system", "content": "Rubric"}, *HELLO])
    assert sent in json.dumps(provider.calls[0].body)
