import json

import pytest

from judge.core.errors import BadInput
from judge.core.suite import Suite
from judge.suites.runner import run_suite
from tests.support.provider import Reply, cut_off, fault

pytestmark = pytest.mark.anyio
HELLO = [{"name": "hello", "checks": [{"type": "contains", "value": "Hello"}]}]
MODEL = "openai/gpt-4o"


async def run(target, cases=({"input": "Hi"},), tests=HELLO, repeats=1):
    suite = Suite(name="s", target=target, cases=cases, tests=tests, repeats=repeats)
    return (await run_suite(suite, None, None)).run


async def test_a_model_gets_the_prompt_with_the_cases_text_unchanged(provider):
    target = {"model": MODEL, "system": "Be brief.", "prompt": '{"rent": 1} {{ input.ask }} / {{context}}'}
    result = await run(target, [{"input": {"ask": "{{context}} ค่าเช่า"}, "context": "{{input}}"}], repeats=2)
    assert [call.texts for call in provider.calls] == [["Be brief.", '{"rent": 1} {{context}} ค่าเช่า / {{input}}']] * 2
    assert result.outcome == "passed"
    assert result.figures["cost_usd"].value > 0


async def test_a_models_tool_calls_reach_the_checks(provider):
    call = {"id": "1", "type": "function", "function": {"name": "refund", "arguments": "{}"}}
    provider.respond = lambda _: Reply(None, "tool_calls", message={"tool_calls": [call]})
    result = await run(
        {"model": MODEL}, tests=[{"name": "t", "checks": [{"type": "no_forbidden_tool", "tools": "refund"}]}]
    )
    assert result.outcome == "failed"


async def test_a_failing_provider_cannot_tell(provider):
    provider.respond = lambda _: fault(401)
    assert (await run({"model": MODEL})).outcome == "cannot_tell"


async def test_a_model_is_not_credited_with_more_room_than_it_ships_with(provider):
    provider.respond = lambda call: cut_off("Hel") if 5 in call.body.values() else "Hello"
    result = await run({"model": MODEL, "parameters": {"max_tokens": 5}}, repeats=2)
    assert (result.outcome, len(provider.calls)) == ("failed", 2)


async def test_a_model_writes_paraphrases(provider):
    provider.respond = lambda call: "Hello there" if call.model == "writer" else call.texts[-1]
    result = await run({"model": MODEL}, tests=[HELLO[0] | {"change": {"paraphrase": "openai/writer"}}])
    assert result.outcome == "passed"


async def test_an_endpoint_gets_its_body_and_secret_and_reports_neither(provider, monkeypatch):
    monkeypatch.setenv("APP_TOKEN", "hunter2")
    target = {
        "http": provider.url + "/chat?token=${APP_TOKEN}",
        "headers": {"X-Token": "${APP_TOKEN}"},
        "body": {"messages": "{{input}}"},
        "output": "choices.0.message.content",
    }
    cases = [{"input": [{"role": "user", "content": "Hi"}]}]
    assert (await run(target, cases)).outcome == "passed"
    assert (provider.calls[0].headers["x-token"], provider.calls[0].texts) == ("hunter2", ["Hi"])

    provider.respond = lambda _: fault(500, "hunter2")
    failed = await run(target, cases)
    assert "500" in failed.tests[0].cases[0].reason
    assert "hunter2" not in failed.model_dump_json()


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ({"model": MODEL, "prompt": "Answer {input}"}, "has no {{input}}"),
        ({"model": MODEL, "prompt": "{{input.question}}"}, "no such field"),
        ({"http": "${NOT_SET_ANYWHERE}"}, "NOT_SET_ANYWHERE"),
        ({"python": "absent.py:app"}, "Could not load"),
    ],
)
async def test_a_target_that_cannot_work_is_bad_input(target, message):
    with pytest.raises(BadInput, match=message):
        await run(target)


async def test_recorded_outputs_give_the_repeats_that_they_hold_and_no_more(tmp_path):
    (file := tmp_path / "outputs.csv").write_text("id,response\na,Hello\na,Bye\nb,Hello\n")
    cases = [{"id": name, "input": "Hi"} for name in "abc"]
    steady = {"name": "steady", "kind": "invariance", "change": {"append": "PS"}}
    hello, steady = (await run({"recorded": str(file)}, cases, [*HELLO, steady], repeats=5)).tests
    assert [(case.scored, case.rate) for case in hello.cases] == [(2, 0.5), (1, 1), (0, None)]
    assert steady.outcome == "cannot_tell"


async def test_recorded_outputs_match_by_input(tmp_path):
    (file := tmp_path / "outputs.jsonl").write_text(json.dumps({"id": "log-7", "input": "Hi", "output": "Hello"}))
    assert (await run({"recorded": str(file)})).outcome == "passed"
