"""The same functions, given the real bench and a loopback provider."""

from functools import partial

import pytest

from judge.audits.run import run_audits
from judge.core.item import Item
from judge.core.observation import Observation
from judge.core.plan import Budget
from judge.core.review import Review
from judge.refinement.candidates import open_trials
from judge.refinement.proposals import propose
from judge.refinement.trials import advance_trial
from tests.support.bench import RUBRIC, bench_of, provider_fixture  # noqa: F401
from tests.support.provider import scores, verdict

pytestmark = pytest.mark.anyio
ADVICE = "Weigh each claim."


async def reviewed(bench, count):
    labelled, items = [], {}
    for number in range(count):
        level = number % 5 + 1
        item = Item(item_id=f"item-{number}", group=f"group-{number}", output=f"Reply {number} [score {level}]")
        review = Review(item_id=item.name, reviewer="expert-1", criterion="accuracy", score=level)
        labelled.append(Observation(item, item.content_hash, await bench.grade(RUBRIC, item), [review]))
        items[item.content_hash] = item
    return labelled, items


async def test_drafted_guidance_reaches_the_judge_and_wins_its_trial(provider):
    def respond(call):
        if not call.criteria:
            return {"guidance": ADVICE, "rewording": ""}
        return verdict(call) if ADVICE in call.prompt else scores(accuracy=3)

    provider.respond, bench = respond, bench_of()
    labelled, items = await reviewed(bench, 40)
    proposal = await propose(RUBRIC, labelled, items, bench.write)
    trial = open_trials(RUBRIC, proposal.candidates, labelled)[0]
    trial = await advance_trial(trial, RUBRIC, labelled, items, bench.grade, proposal.budget_each)
    assert (trial.status, len(trial.evidence), trial.broken) == ("recommended", 20, [])


async def test_reversed_levels_reach_the_judge(provider):
    provider.respond = lambda call: scores(
        accuracy=2 if call.prompt.index("1: Wrong") < call.prompt.index("5: R") else 4
    )
    bench = bench_of()
    labelled, items = await reviewed(bench, 12)
    audits = await run_audits(RUBRIC, labelled, items, partial(bench.grade, fresh=True), Budget(judge_calls=96))
    assert [(audit.name, audit.effect.value) for audit in audits if audit.flagged] == [("level_order", 2)]
