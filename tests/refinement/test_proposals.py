import json
from dataclasses import replace

import pytest

from judge.core.errors import BadInput, Conflict, Unavailable
from judge.core.plan import Budget
from judge.refinement.candidates import open_trials
from judge.refinement.proposals import plan_proposal, propose
from judge.refinement.quoting import without_quotes
from judge.refinement.trials import advance_trial
from tests.support.planted import PlantedJudge
from tests.support.simulated import CATEGORY, ORDINAL, PAIR, YES_NO

pytestmark = pytest.mark.anyio
ADVICE = "Do not reward length. Give 4 only where the customer learns something new."


def writer(reply, prompts=None):
    async def write(prompt):
        if prompts is not None:
            prompts.append(prompt)
        if isinstance(reply, Exception):
            raise reply
        return reply if isinstance(reply, str) else f"Here it is:\n```json\n{json.dumps(reply)}\n```"

    return write


@pytest.mark.parametrize("rubric", [ORDINAL, YES_NO, CATEGORY, PAIR], ids=lambda rubric: rubric.name)
async def test_without_a_writer_it_proposes_examples_as_pointers(rubric):
    labelled, items = await PlantedJudge({"length": 2}).reviewed(rubric, 80)
    (candidate,) = (await propose(rubric, labelled, items, None)).candidates
    assert candidate.rubric.criteria == rubric.criteria
    assert "parcel" not in candidate.model_dump_json()
    assert len({example.scores["quality"] for example in candidate.rubric.examples}) > 1
    for example in candidate.rubric.examples:
        assert items[example.content_hash].group in candidate.built_from


async def test_guidance_that_cures_a_fault_is_recommended_on_labels_the_writer_never_saw():
    judge, prompts = PlantedJudge({"self_preference": -3}), []
    labelled, items = await judge.reviewed(ORDINAL, 200)
    proposal = await propose(ORDINAL, labelled, items, writer({"guidance": ADVICE, "rewording": None}, prompts))
    assert [len(candidate.rubric.examples) for candidate in proposal.candidates] == [0, 4]
    assert proposal.rewordings == []

    judge.faults = {}
    for trial in open_trials(ORDINAL, proposal.candidates, labelled):
        assert trial.candidate.rubric.criteria["quality"].guidance == ADVICE
        assert trial.candidate.rubric.wording_key("quality") == ORDINAL.wording_key("quality")
        trial = await advance_trial(trial, ORDINAL, labelled, items, judge.grade, proposal.budget_each)
        assert trial.status == "recommended"
        assert not any(items[entry.content_hash].output[:25] in prompts[0] for entry in trial.evidence)
    assert (judge.calls, len(prompts)) == (proposal.plan.judge_calls, proposal.plan.writer_calls)


async def test_a_draft_that_quotes_a_customer_loses_that_sentence():
    labelled, items = await PlantedJudge({"length": 2}).reviewed(ORDINAL, 60)
    reply = {"guidance": f"{ADVICE} Avoid 'it is on its way, it is on its way, it is on its way'."}
    proposal = await propose(ORDINAL, labelled, items, writer(reply))
    assert proposal.candidates[0].rubric.criteria["quality"].guidance == ADVICE
    assert "were cut" in proposal.notes[0]


@pytest.mark.parametrize(
    ("customer", "quote"),
    [
        (
            "I can't believe you charged my card twice!",
            "Such as “You CHARGED my\u00a0card  twice, can't believe you charged my card”.",
        ),
        ("Thanks, Mr. Okafor", "Okafor should be thanked."),
        ("Write to jo@example.com", "Flag jo@example.com as private."),
        ("Order A-88213 is late", "As with A-88213."),
        ("我的信用卡上个月被重复扣款了", "例如信用卡上个月被重复扣款。"),
        ("ฉันถูกตัดเงินจากบัตรเครดิตซ้ำสองครั้งเมื่อเดือนก่อน", "เช่น ถูกตัดเงินจากบัตรเครดิตซ้ำสองครั้งเมื่อเดือนก่อน"),
    ],
)
def test_phrases_names_addresses_and_numbers_are_not_copied(customer, quote):
    assert without_quotes(f"{ADVICE} {quote}", [customer, "Give it back. Do not wait."], "How good?") == ADVICE


def test_what_the_rubric_says_may_be_repeated():
    draft = "Replies must name the Acme returns policy in full."
    assert without_quotes(draft, ["See the Acme returns policy in full"], draft) == draft


@pytest.mark.parametrize("reply", ["Sorry, no.", '{"guidance": "cut', {"guidance": "x" * 9000}, Unavailable("Down.")])
async def test_a_failed_draft_leaves_the_examples_and_says_so(reply):
    labelled, items = await PlantedJudge({"length": 2}).reviewed(ORDINAL, 60)
    proposal = await propose(ORDINAL, labelled, items, writer(reply))
    assert [candidate.rubric.criteria for candidate in proposal.candidates] == [ORDINAL.criteria]
    assert "No guidance" in proposal.notes[0]


async def test_unclear_wording_is_put_to_the_owner():
    labelled, items = await PlantedJudge().reviewed(ORDINAL, 40)
    unclear = {"score": None, "skipped": "rubric_unclear"}
    labelled[:8] = [replace(seen, reviews=[seen.reviews[0].model_copy(update=unclear)]) for seen in labelled[:8]]
    (rewording,) = (await propose(ORDINAL, labelled, items, None)).rewordings
    assert "8 of 40" in rewording.reason


async def test_the_plan_keeps_to_the_budget_and_too_little_is_refused():
    labelled, items = await PlantedJudge({"length": 2}).reviewed(PAIR, 800)
    assert 990 < plan_proposal(PAIR, labelled, items, can_write=True).judge_calls < 1000
    with pytest.raises(BadInput, match="allow 80"):
        plan_proposal(PAIR, labelled, items, can_write=True, budget=Budget(judge_calls=10))
    with pytest.raises(Conflict, match="review a round first"):
        await propose(PAIR, labelled[:5], items, None)
