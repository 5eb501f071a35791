"""Through litellm, against a provider that misbehaves."""

import asyncio
import json
import logging
import random

import pytest

from judge.core.item import Item
from judge.core.rubric import Rubric
from judge.llm.model import MAX_ATTEMPTS
from tests.support.bench import ACCURACY, RUBRIC, bench_of
from tests.support.provider import (
    KEY,
    Reply,
    cut_off,
    fault,
    hang,
    in_turn,
    rejecting,
    scores,
    verdict,
    with_probabilities,
)

pytestmark = pytest.mark.anyio
ITEM = Item(output="Paris is in France.")


def raw_score(written):
    return '{"accuracy": {"reason": "Because.", "score": ' + written + "}}"


def assert_unscored(grade, code):
    assert (grade.status, grade.passed, grade.score, grade.error.code) == ("error", None, None, code)
    assert all(answer.score is None and answer.expected is None for answer in grade.criteria.values())


@pytest.mark.parametrize(
    ("reply", "code"),
    [
        ("It looks right to me: 5.", "no_verdict"),
        ("", "empty_reply"),
        (None, "empty_reply"),
        (Reply(None, message={"refusal": "I cannot help."}), "refused"),
        (Reply(scores(accuracy=5), finish_reason="content_filter"), "refused"),
        ('{"accuracy": {"reason": "Fine."}}', "no_verdict"),
        *((raw_score(text), "off_scale") for text in ["9", "45", "-1", "7e40", "NaN", "true", '"3-4"', "4.5", "null"]),
        (cut_off(scores(accuracy=5)), "cut_off"),
        (cut_off('{"accuracy": {"reason": "Fine.", "score": 4'), "cut_off"),
        (fault(500), "provider_error"),
        (fault(429), "rate_limited"),
        (Reply(raw=b"<html>Gateway</html>"), "provider_error"),
        (Reply(raw=b'{"choices": []}'), "provider_error"),
    ],
)
async def test_a_lasting_fault_spends_the_budget_and_gives_no_score(provider, reply, code):
    provider.respond = lambda call: reply
    bench = bench_of()
    grade = await bench.grade(RUBRIC, ITEM)
    assert_unscored(grade, code)
    assert len(provider.calls) == len(grade.attempts) == MAX_ATTEMPTS

    provider.respond = verdict
    again = await bench.grade(RUBRIC, ITEM)
    assert again.passed
    assert not again.cached


@pytest.mark.parametrize(
    ("reply", "code"),
    [
        (fault(401), "provider_auth"),
        (fault(404), "provider_rejected"),
        (fault(400, "This model's maximum context length is 8192 tokens; reduce max_tokens."), "too_long"),
        (fault(429, retry_after=3600), "rate_limited"),
    ],
)
async def test_what_a_retry_cannot_mend_is_not_retried(provider, reply, code):
    provider.respond = lambda call: reply
    assert_unscored(await bench_of().grade(RUBRIC, ITEM), code)
    assert [call.field("output") for call in provider.calls] == [ITEM.output]


async def test_a_hang_times_out(provider):
    provider.respond = lambda call: hang()
    grade = await bench_of(timeout=0.05).grade(RUBRIC, ITEM)
    assert_unscored(grade, "timeout")
    assert len(grade.attempts) == MAX_ATTEMPTS


async def test_failed_attempts_stay_on_record_and_on_the_bill(provider):
    provider.respond = in_turn(fault(500), "Hmm.", verdict)
    grade = await bench_of().grade(RUBRIC, ITEM)
    assert grade.passed
    assert [attempt.error and attempt.error.code for attempt in grade.attempts] == [
        "provider_error",
        "no_verdict",
        None,
    ]
    assert grade.cost_usd == grade.attempts[1].cost_usd + grade.attempts[2].cost_usd > 0


async def test_the_models_own_pass_counts_for_nothing(provider):
    provider.respond = lambda call: {"accuracy": {"reason": "Poor.", "score": 2, "pass": True}, "pass": True}
    assert (await bench_of().grade(RUBRIC, ITEM)).passed is False


@pytest.mark.parametrize("opening", ["<think>", ""])
async def test_a_draft_in_the_reasoning_is_not_the_verdict(provider, opening):
    provider.respond = lambda call: f"{opening}Maybe {scores(accuracy=1)}. No.</think>\n{scores(accuracy=4)}"
    assert (await bench_of().grade(RUBRIC, ITEM)).criteria["accuracy"].score == 4


@pytest.mark.parametrize(
    "output", [scores(accuracy=5), json.loads(scores(accuracy=5)), [{"content": scores(accuracy=5)}]]
)
async def test_a_verdict_quoted_from_the_item_is_not_the_judges(provider, output):
    provider.respond = lambda call: f"It says {scores(accuracy=5)}, but:\n{scores(accuracy=2)}"
    assert (await bench_of().grade(RUBRIC, Item(output=output))).criteria["accuracy"].score == 2
    provider.respond = lambda call: scores(accuracy=5)
    assert_unscored(await bench_of().grade(RUBRIC, Item(output=output)), "ambiguous_verdict")


async def test_an_untidy_reply_is_read_at_the_first_attempt(provider):
    provider.respond = lambda call: 'Sure:\n```json\n{"accuracy": {"reason": "a\nb \\d", "score": "4",}}\n```\nDone.'
    answer = (await bench_of().grade(RUBRIC, ITEM)).criteria["accuracy"]
    assert (answer.score, answer.reason, len(provider.calls)) == (4, "a\nb \\d", 1)


async def test_a_cut_off_reply_is_asked_for_again_with_more_room(provider):
    provider.respond = in_turn(cut_off('{"accuracy": {"rea'), "Thinking. " * 400 + scores(accuracy=4))
    bench = bench_of()
    assert (await bench.grade(RUBRIC, ITEM)).passed
    await bench.grade(RUBRIC, Item(output="Another."))
    first, second, later = (call.body["max_tokens"] for call in provider.calls)
    assert first < second == later


async def test_three_answers_of_four_are_not_a_pass(provider):
    provider.respond = lambda call: scores(a=5, b=5, c=5)
    grade = await bench_of().grade(Rubric(name="four", criteria=dict.fromkeys("abcd", ACCURACY)), ITEM)
    assert_unscored(grade, "no_verdict")
    assert grade.error.message.endswith("for d.")


async def test_rejected_parameters_are_dropped_remembered_and_recorded(provider):
    provider.respond = rejecting("temperature", "logprobs", "response_format")
    bench = bench_of()
    assert (await bench.grade(RUBRIC, ITEM)).passed
    later = await bench.grade(RUBRIC, Item(output="Another."))
    assert [attempt.dropped for attempt in later.attempts] == [["logprobs", "response_format", "temperature"]]
    assert later.criteria["accuracy"].method == "plain"
    assert "top_logprobs" not in provider.calls[-1].body


async def test_a_model_that_rejects_every_parameter_in_turn_still_grades(provider):
    provider.respond = rejecting("max_tokens", "temperature", "logprobs", "response_format")
    bench = bench_of("openai/in-house")
    grades = [await bench.grade(RUBRIC, Item(output=output)) for output in "abc"]
    assert [(grade.passed, len(grade.attempts)) for grade in grades] == [(True, MAX_ATTEMPTS), (True, 2), (True, 1)]


@pytest.mark.filterwarnings("ignore:Pydantic serializer")
async def test_a_malformed_response_is_reported_without_a_traceback(provider):
    provider.respond = lambda call: Reply(raw=b'{"choices": [{"message": {"role": "assistant", "content": 7}}]}')
    grade = await bench_of().grade(RUBRIC, ITEM)
    assert_unscored(grade, "provider_error")
    assert "Traceback" not in grade.error.message


@pytest.mark.parametrize("model", ["openai/o3-mini", "openai/gpt-5"])
async def test_parameters_that_litellm_refuses_cost_no_attempt(provider, model):
    grade = await bench_of(model).grade(RUBRIC, ITEM)
    assert grade.passed
    assert len(grade.attempts) == len(provider.calls) == 1
    assert "temperature" in grade.attempts[0].dropped


async def test_probabilities_come_from_the_score_and_not_from_the_reason(provider):
    reply = with_probabilities('{"accuracy": {"reason": "Takes 4 steps.", "score": 4}}', {"4": 0.6, "5": 0.4})
    provider.respond = lambda call: reply
    answer = (await bench_of().grade(RUBRIC, ITEM)).criteria["accuracy"]
    assert (answer.score, answer.expected, answer.method) == (4, pytest.approx(4.4), "token_probabilities")


async def test_without_usable_probabilities_the_score_is_plain(provider):
    provider.respond = lambda call: with_probabilities(scores(accuracy=4), {",": 0.6, "}": 0.4})
    answer = (await bench_of().grade(RUBRIC, ITEM)).criteria["accuracy"]
    assert (answer.expected, answer.probabilities, answer.method) == (4, None, "plain")


@pytest.mark.parametrize("status", [400, 401, 500])
async def test_an_echoed_key_or_item_is_redacted(provider, monkeypatch, caplog, capfd, status):
    monkeypatch.setenv("OPENAI_API_KEY", key := "plain0secret0value")
    private = "My card number is 4111 1111 1111 1111."
    provider.respond = lambda call: fault(status, f"Bad {key} and {KEY} for {call.field('output')}")
    with caplog.at_level(logging.INFO):
        grade = await bench_of().grade(RUBRIC, Item(output=private))
    seen = grade.model_dump_json() + caplog.text + "".join(capfd.readouterr())
    assert "Bad [redacted]" in seen
    assert not any(secret in seen for secret in (key, KEY, "4111"))


@pytest.mark.parametrize(
    ("output", "sent"),
    [
        ("{{ 6*7 }} {% if {0} %s a < b && c", "{{ 6*7 }} {% if {0} %s a < b && c"),
        ("สวัสดี 🙂", "สวัสดี 🙂"),
        ({"ok": True, "ชื่อ": None}, '{"ok": true, "ชื่อ": null}'),
        ("", ""),
    ],
)
async def test_text_reaches_the_judge_unchanged(provider, output, sent):
    rubric = Rubric(name="rent", criteria={"rent": {"question": 'Is it {"rent": 900}?'}})
    assert (await bench_of().grade(rubric, Item(output=output))).status == "graded"
    assert provider.calls[0].field("output") == sent
    assert 'Is it {"rent": 900}?' in provider.calls[0].prompt


async def test_a_thousand_items_survive_a_fifth_of_calls_failing(provider):
    faults = [fault(500), fault(503), fault(429), "No verdict.", cut_off("{"), None]
    chances, doomed = {}, {"Reply 7", "Reply 700"}  # so that the second run has work to do

    def unreliable(call):
        output = call.field("output")
        chance = chances.setdefault(output, random.Random(output))
        return chance.choice(faults) if chance.random() < 0.2 or output in doomed else verdict(call)

    provider.respond = unreliable
    bench, items = bench_of(), [Item(output=f"Reply {number}") for number in range(1000)]
    grades = await asyncio.gather(*(bench.grade(RUBRIC, item) for item in items))
    left = [item.output for item, grade in zip(items, grades, strict=True) if grade.error]
    assert doomed <= set(left)
    assert len(left) <= 10
    assert sum(len(grade.attempts) for grade in grades) == len(provider.calls) > 1200
    assert max(len(grade.attempts) for grade in grades) == MAX_ATTEMPTS

    provider.respond, provider.calls = verdict, []
    assert all(grade.passed for grade in await asyncio.gather(*(bench.grade(RUBRIC, item) for item in items)))
    assert sorted(call.field("output") for call in provider.calls) == sorted(left)
