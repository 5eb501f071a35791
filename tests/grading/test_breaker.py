import asyncio
from types import SimpleNamespace

import pytest

from judge.core.item import Item
from judge.grading import breaker
from judge.llm.model import MAX_ATTEMPTS
from tests.support.bench import CLAUDE, GPT, RUBRIC, bench_of
from tests.support.provider import fault, verdict

pytestmark = pytest.mark.anyio
EARLY, LATE = Item(output="Before the outage."), Item(output="During the outage.")
WHOLE_BUDGET = [GPT] * MAX_ATTEMPTS


@pytest.fixture
async def bench(provider):
    """Its first judge graded one item and then went down."""
    bench = bench_of(GPT, CLAUDE)
    await bench.grade(RUBRIC, EARLY)
    provider.respond = lambda call: fault(503) if call.model in GPT else verdict(call)
    for number in range(breaker.FAILURES_IN_A_ROW):
        assert asked(await bench.grade(RUBRIC, Item(output=str(number)))) == [*WHOLE_BUDGET, CLAUDE]
    return bench


def asked(grade):
    return [attempt.model for attempt in grade.attempts]


@pytest.mark.parametrize("mode", ["first", "cascade"])
async def test_a_judge_that_is_down_is_passed_over(bench, mode):
    grade = await bench.grade(RUBRIC.changed(judge={"mode": mode}), LATE)
    assert (grade.judge, grade.passed, asked(grade)) == (CLAUDE, True, [CLAUDE])


async def test_its_cached_answers_still_come_first(bench):
    grade = await bench.grade(RUBRIC, EARLY)
    assert (grade.judge, grade.cached) == (GPT, True)


async def test_it_is_asked_last_if_the_others_fail(bench, provider):
    provider.respond = lambda call: verdict(call) if call.model in GPT else fault(401)
    assert asked(await bench.grade(RUBRIC, LATE)) == [CLAUDE, GPT]
    assert asked(await bench.grade(RUBRIC, Item(output="After it."))) == [GPT]


async def test_it_keeps_its_place_when_alone_on_a_panel_or_in_a_comparison(bench):
    grades = [
        await bench.grade(RUBRIC, LATE, pinned=GPT),
        await bench.grade(RUBRIC, Item(output="Its own.", model=CLAUDE)),
        await bench.grade(RUBRIC, LATE, also_written_by=["gemini-2.5-pro"]),
        await bench.grade(RUBRIC, LATE, fresh=True),
        await bench.grade(RUBRIC.changed(judge={"mode": "panel"}), LATE),
    ]
    assert [asked(grade)[:MAX_ATTEMPTS] for grade in grades] == [WHOLE_BUDGET] * 5


async def test_after_a_rest_one_item_tries_it_again(bench, provider, monkeypatch):
    later = breaker.time.monotonic() + breaker.REST_SECONDS
    monkeypatch.setattr(breaker, "time", SimpleNamespace(monotonic=lambda: later))
    provider.respond = verdict
    grades = await asyncio.gather(*(bench.grade(RUBRIC, Item(output=output)) for output in "abc"))
    assert [grade.judge for grade in grades] == [GPT, CLAUDE, CLAUDE]
    assert (await bench.grade(RUBRIC, LATE)).judge == GPT
