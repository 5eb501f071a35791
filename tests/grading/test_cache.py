import asyncio
import subprocess
import sys

import pytest

from judge.core.item import Item
from judge.core.rubric import Example
from judge.grading.cache import MemoryCache
from tests.support.bench import ACCURACY, CLAUDE, GPT, RUBRIC, bench_of

pytestmark = pytest.mark.anyio
ITEM = Item(output="Paris is in France.")


def with_accuracy(**changes):
    return RUBRIC.changed(criteria={"accuracy": ACCURACY | changes})


async def test_equal_text_shares_a_call_and_gets_a_grade_each(provider):
    bench = bench_of()
    first, second = await asyncio.gather(*(bench.grade(RUBRIC, Item(item_id=name, output="Same")) for name in "ab"))
    third = await bench.grade(RUBRIC, Item(item_id="c", output="Same"))
    assert len(provider.calls) == len(first.attempts) == 1
    assert [(grade.item_id, grade.cached) for grade in (first, second, third)] == [
        ("a", False),
        ("b", True),
        ("c", True),
    ]
    assert len({first.id, second.id, third.id}) == 3
    assert (second.cost_usd, second.attempts, third.cost_usd, third.criteria) == (0, [], 0, first.criteria)


async def test_a_call_outlives_a_waiter_that_gives_up(provider):
    provider.delay, bench = 0.05, bench_of()
    impatient = asyncio.create_task(bench.grade(RUBRIC, ITEM))
    while not provider.calls:  # noqa: ASYNC110 (the provider runs in another thread)
        await asyncio.sleep(0.001)
    impatient.cancel()
    assert (await bench.grade(RUBRIC, ITEM)).passed
    assert len(provider.calls) == 1


async def test_whatever_changes_the_call_is_a_miss(provider):
    cache = MemoryCache()
    bench = bench_of(GPT, CLAUDE, cache=cache)
    pointing = RUBRIC.changed(examples=[{"item_id": "1", "scores": {"accuracy": 5}}])
    rubrics = [
        RUBRIC,
        with_accuracy(levels=ACCURACY["levels"] | {3: "In part"}),
        with_accuracy(levels=dict(reversed(ACCURACY["levels"].items()))),
        with_accuracy(guidance="Be strict."),
        *(pointing.showing([Example(output=text, scores={"accuracy": 5})]) for text in ("One", "Two")),
        RUBRIC.changed(judge={"samples": 2}),
        RUBRIC.changed(judge={"models": [CLAUDE]}),
    ]
    grades = [await bench.grade(rubric, ITEM) for rubric in rubrics]
    grades.append(await bench.grade(RUBRIC, Item(output=ITEM.output, context="France")))
    grades.append(await bench_of(cache=cache, model={GPT: {"api_base": provider.url + "/other"}}).grade(RUBRIC, ITEM))
    assert [(grade.passed, grade.cached) for grade in grades] == [(True, False)] * 10


async def test_a_new_pass_mark_is_applied_to_the_kept_answer(provider):
    bench, item = bench_of(), Item(output="[score 4]")
    assert (await bench.grade(RUBRIC, item)).passed
    stricter = await bench.grade(with_accuracy(pass_at=5), item)
    assert (stricter.cached, stricter.passed) == (True, False)


async def test_a_fresh_grade_neither_reads_nor_writes(provider):
    bench = bench_of()
    for fresh in (True, False, True):
        assert not (await bench.grade(RUBRIC, ITEM, fresh=fresh)).cached


async def test_a_damaged_or_full_cache_loses_no_grade(provider):
    class Damaged:
        async def get(self, key):
            return "{"

        async def put(self, key, value, text_hash):
            raise OSError

    assert (await bench_of(cache=Damaged()).grade(RUBRIC, ITEM)).passed


def test_a_hit_does_not_load_litellm():
    script = """
import asyncio, sys
from judge.core.item import Item
from judge.core.rubric import Rubric
from judge.grading.bench import Bench
from judge.settings import Settings

class Full:
    async def get(self, key):
        return '{"criteria": {"polite": {"score": true}}}'

rubric = Rubric(name="tone", criteria={"polite": {"question": "Polite?"}})
grade = asyncio.run(Bench(Settings(models=["unserved/model"]), Full()).grade(rubric, Item(output="Hi")))
assert grade.passed and "litellm" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)
