import json
import logging

import pytest
from prometheus_client.parser import text_string_to_metric_families

from judge.core.errors import BadInput, Unavailable
from judge.server.logs import clean_record
from judge.settings import load_settings
from tests.support.api import raw_api
from tests.support.provider import KEY, fault, verdict
from tests.support.workspace import JUDGE

PRIVATE = "".join(["card ", "4242"])


def samples(text):
    families = text_string_to_metric_families(text)
    return {(each.name, *each.labels.values()): each.value for family in families for each in family.samples}


@pytest.mark.anyio
async def test_metrics_count_requests_by_route_and_grades_by_status(environment):
    async with raw_api() as http:
        for output in ("Fine.", "Also fine.", "[bad]"):
            await http.post("/v1/grade", json={"rubric": "replies", "output": output})
        await http.get("/v1/grades/a-customers-id")
        text = (await http.get("/v1/metrics")).text
    assert samples(text)["judge_requests_total", "POST", "/v1/grade", "200"] == 3
    assert samples(text)["judge_grades_total", JUDGE, "replies", "graded"] == 3
    assert "a-customers-id" not in text


@pytest.mark.anyio
async def test_health_and_metrics_tell_when_the_database_is_down(environment, monkeypatch):
    def refuse():
        raise Unavailable("No connection to db.internal")

    async with raw_api() as http:
        monkeypatch.setattr(http.workspace.db, "read", refuse)
        health = await http.get("/v1/health")
        assert health.status_code == 503 and "db.internal" not in health.text
        assert samples((await http.get("/v1/metrics")).text)["judge_database_up",] == 0


def logged(name, message, *args, error=None):
    record = clean_record(name, logging.ERROR, __file__, 1, message, args, error and (type(error), error, None))
    return json.loads(logging.Formatter().format(record))


def test_a_traceback_keeps_types_and_places_but_no_values():
    with pytest.raises(RuntimeError) as caught:
        try:
            int(PRIVATE)
        except ValueError as cause:
            raise RuntimeError(PRIVATE) from cause
    entry = logged("judge.service", "It failed.", error=caught.value)
    assert [each["type"] for each in entry["exceptions"]] == ["RuntimeError", "ValueError"]
    assert "test_monitoring.py" in entry["exceptions"][1]["traceback"][0] and PRIVATE not in str(entry)


def test_a_message_keeps_no_secret_and_a_librarys_keeps_no_value():
    assert logged("judge.service", "Sent %s", "cj_" + "a" * 43)["message"] == "Sent [redacted]"
    assert logged("library", "Could not read %s", PRIVATE)["message"] == "Could not read %s"
    assert logged("library", f"Could not read {PRIVATE}")["message"] == ""


def test_the_doctor_calls_each_judge_once_and_names_the_one_that_fails(client, run, provider, monkeypatch):
    monkeypatch.setenv("JUDGE_MODELS", f"{JUDGE},openai/gpt-4.1")
    assert run("doctor").exit_code == 0
    assert [call.model for call in provider.calls] == ["gpt-4o-mini", "gpt-4.1"]

    provider.respond = lambda call: fault(401, f"Bad key {KEY}") if call.model == "gpt-4.1" else verdict(call)
    result = run("doctor")
    assert result.exit_code == 1 and "failed   openai/gpt-4.1" in result.output and KEY not in result.output
    assert "ok       database" in result.output and client.grades("replies") == []


def test_the_doctor_names_a_misspelt_variable_and_a_database_that_cannot_be_made(run, tmp_path, monkeypatch):
    monkeypatch.setenv("JUDGE_CONCURENCY", "4")
    result = run("doctor")
    assert result.exit_code == 0 and "Nothing reads JUDGE_CONCURENCY. Did you mean JUDGE_CONCURRENCY?" in result.output
    monkeypatch.setenv("JUDGE_DATABASE_URL", f"sqlite:///{tmp_path}/missing/judge.db")
    result = run("doctor")
    assert result.exit_code == 1 and "missing is not a folder" in result.output


def test_the_public_url_is_written_as_browsers_write_it_or_refused():
    assert load_settings(public_url="HTTPS://Judge.Example:443/").public_url == "https://judge.example"
    with pytest.raises(BadInput, match="public_url"):
        load_settings(public_url="judge.example")


def test_a_short_admin_key_stops_a_server_that_other_machines_can_reach(run, monkeypatch):
    monkeypatch.setenv("JUDGE_ADMIN_KEY", "admin")
    monkeypatch.setenv("JUDGE_PUBLIC_URL", "https://judge.example")
    result = run("serve", "--port", 0)
    assert result.exit_code == 2 and "at least 16 characters" in result.output
