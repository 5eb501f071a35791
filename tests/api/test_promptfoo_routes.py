"""What the real promptfoo cannot easily be made to send. Its own run is in tests/integrations."""

import httpx
import pytest

from judge.client.calls import wait_for
from judge.core.identity import identify, same_model
from judge.core.limits import MAX_GRADE_BODY
from judge.core.promptfoo import model_of
from judge.integrations import NotGraded, grading
from judge.integrations.promptfoo import get_assert
from tests.support.provider import scores
from tests.support.workspace import JUDGE, RUBRIC


@pytest.fixture
def post(client):
    """Posts with a caller's key as the Basic password."""
    http = httpx.AsyncClient(transport=client.http.transport, base_url="http://localhost/v1/promptfoo")
    key = client.issue_key("ci", "caller").secret
    return lambda route, body, key=key, **query: wait_for(http.post(route, json=body, params=query, auth=("any", key)))


def test_a_review_changes_the_result_only_when_calibrated_is_asked_for(client, post):
    assert post("webhook", {"output": "Fine."}, rubric="replies").json()["pass"] is True
    (grade,) = client.grades("replies")
    client.add_reviews("replies", [{"item_id": grade.item_id, "criterion": "polite", "score": False}])
    assert post("webhook", {"output": "Fine."}, rubric="replies").json()["pass"] is True
    overruled = post("webhook", {"output": "Fine."}, rubric="replies", calibrated=True).json()
    assert overruled["pass"] is False
    assert "reviewers said no" in overruled["reason"]


def test_a_pinned_version_outlasts_a_new_active_one(client, post):
    client.put_rubric(RUBRIC.changed(checks=[{"type": "length", "max": 2}]))
    assert post("webhook", {"output": "Fine."}, rubric="replies").json()["pass"] is False
    pinned = post("webhook", {"output": "Fine."}, rubric="replies", rubric_version=RUBRIC.version, judge=JUDGE)
    assert pinned.json()["pass"] is True


@pytest.mark.parametrize(
    ("route", "body", "query", "status", "code"),
    [
        ("webhook", {"output": "Hi"}, {"rubric": "replies", "producer": "openai:gpt-4o-mini"}, 424, "self_grading"),
        ("webhook", {"output": "Hi"}, {"rubric": "support-reply"}, 424, "needs_review"),
        ("webhook", {"output": "Hi"}, {"rubric": "replies", "produser": "gpt-4o"}, 422, "bad_input"),
        ("webhook", {"output": "Hi"}, {"rubric": "replies", "judge": "openai/other"}, 422, "bad_input"),
        ("webhook", {"output": None}, {"rubric": "replies"}, 422, "bad_input"),
        ("webhook", {"output": "Hi"}, {"rubric": "replies", "key": "wrong"}, 401, "unauthorized"),
        ("llm-rubric", {"output": "Hi", "rubric": "repleis"}, {}, 404, "unknown_rubric"),
        ("llm-rubric", {"output": "Hi", "rubric": " "}, {}, 422, "bad_input"),
        ("llm-rubric", {"output": "Hi", "rubric": RUBRIC.model_dump()}, {"rubric_version": "other"}, 422, "bad_input"),
        ("webhook", {"output": "x" * MAX_GRADE_BODY}, {"rubric": "replies"}, 413, "too_large"),
    ],
)
def test_whatever_gives_no_verdict_is_not_a_2xx_answer(post, route, body, query, status, code):
    answer = post(route, body, **query)
    assert (answer.status_code, answer.json()["error"]["code"]) == (status, code)


def test_where_no_criterion_applies_no_review_is_asked_for(post, provider):
    provider.respond = lambda _: scores(cites="not_applicable")
    rubric = {"name": "sources", "criteria": {"cites": {"question": "Are they real?", "allow_not_applicable": True}}}
    answer = post("llm-rubric", {"output": "Hi", "rubric": rubric})
    assert (answer.status_code, answer.json()["error"]["code"]) == (424, "not_applicable")


@pytest.mark.parametrize(
    ("provider", "model"),
    [
        ("openai:responses:gpt-4o", "openai/gpt-4o"),
        ("anthropic:messages:claude-sonnet-4-20250514", "anthropic/claude-sonnet-4"),
        ("mistral:mistral-large-latest", "mistral/mistral-large-2411"),
        ("ollama:chat:llama3.1:8b", "ollama/llama3.1:8b"),
        ("llama3:8b", "ollama/llama3:8b"),
        ("bedrock:us.anthropic.claude-3-5-haiku-20241022-v1:0", "claude-3-5-haiku"),
    ],
)
def test_a_providers_id_names_the_same_model_as_litellm_does(provider, model):
    assert same_model(identify(model_of(provider)), identify(model))


@pytest.mark.parametrize("provider", ["echo", "file://app.py", "exec:./app", "https://user:secret@localhost/chat"])
def test_a_script_or_url_names_no_model(provider):
    assert model_of(provider) is None


def test_the_python_assertion_needs_no_server_and_never_lets_a_model_grade_itself(client):
    grading._shared_client.cache_clear()
    try:
        assert get_assert("Fine.", {"config": {"rubric": "replies"}})["pass"] is True
        with pytest.raises(NotGraded, match="self_grading"):
            get_assert("Fine.", {"config": {"rubric": "replies"}, "provider": {"modelName": "gpt-4o-mini"}})
    finally:
        grading._shared_client().close()
        grading._shared_client.cache_clear()
