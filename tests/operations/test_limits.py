import asyncio
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from judge.api.guards import admission, body, shape
from judge.core.errors import BadInput, TooLarge
from judge.core.item import Item
from judge.core.limits import MAX_BODY, MAX_DEPTH, MAX_ENTRIES, MAX_FIELD, MB
from judge.core.suite_run import SuiteRun
from judge.files.source import Upload
from judge.service import documents
from tests.support.api import bearer, new_key, raw_api

pytestmark = pytest.mark.anyio

TRICKY_TEXT = st.text('[]{},"\\ aé')
JSON = st.recursive(TRICKY_TEXT, lambda inner: st.lists(inner) | st.dictionaries(TRICKY_TEXT, inner), max_leaves=15)
REVIEWS = "/v1/rubrics/replies/reviews"


def entries(value):
    if isinstance(value, str):
        return 0
    return max(1, len(value)) + sum(map(entries, value.values() if isinstance(value, dict) else value))


@settings(derandomize=True, max_examples=50, deadline=None)
@given(JSON)
def test_punctuation_inside_strings_is_not_counted(value):
    assert shape.count_values(json.dumps([value], ensure_ascii=False).encode()) == entries([value])


def test_limits_of_shape_are_exact_and_hold_at_any_depth():
    assert shape.count_values(b"[" * MAX_DEPTH + b"]" * MAX_DEPTH)
    assert shape.count_values(json.dumps({"a": [[0] * MAX_ENTRIES] * 2, "b": "[" * 3 * MB}).encode())
    with pytest.raises(BadInput, match="nested"):
        shape.count_values(b"[" * (MAX_DEPTH + 1))
    with pytest.raises(TooLarge, match="entries"):
        shape.count_values(json.dumps({"a": [[1], [0] * (MAX_ENTRIES + 1)]}).encode())


async def test_input_past_a_limit_is_refused_with_the_limit(environment, provider):
    async def endless():
        while True:
            yield b" " * MB

    oversize_item = json.dumps({"rubric": "replies", "items": [{"output": "x" * (MAX_FIELD + 1)}]})
    async with raw_api() as http:
        for url, content, headers, status, words in [
            (REVIEWS, b"[]", {"Content-Length": str(MAX_BODY + 1)}, 413, "100 MB"),
            ("/v1/grade", endless(), {}, 413, "10 MB"),
            ("/v1/runs", oversize_item, {}, 422, "items.0.output: must be at most 5 MB"),
            ("/v1/grade", b'{"output":' * 100_000, {}, 422, "64 deep"),
            ("/v1/grade", ("[" * 1000).encode("utf-16"), {}, 422, "UTF-8"),
            (REVIEWS, b"[" + b"{}," * MAX_ENTRIES + b"{}]", {}, 413, "200,000"),
            (REVIEWS, b"[" + (b"[" + b"0," * 100_000 + b"0],") * 41 + b"0]", {}, 413, "4,000,000"),
        ]:
            answer = await http.post(url, content=content, headers=headers)
            assert answer.status_code == status and words in answer.json()["error"]["message"], answer.text
    assert not provider.calls


async def test_a_bad_import_is_checked_only_as_far_as_its_first_bad_row(environment):
    async with raw_api() as http:
        message = (await http.post(REVIEWS, json=[{}] * 50)).json()["error"]["message"]
    assert message == "0.item_id: Field required; 0.criterion: Field required"


def test_faults_in_nested_lists_are_not_all_collected():
    with pytest.raises(ValidationError) as caught:
        SuiteRun.model_validate({"tests": [{"cases": [{}] * 100}] * 100})
    assert caught.value.error_count() < 20


async def test_a_key_over_its_rate_is_told_to_wait_and_others_are_not(environment, monkeypatch):
    clock = type("Clock", (), {"now": 0.0, "monotonic": lambda self: self.now})()
    monkeypatch.setattr(admission, "time", clock)
    async with raw_api(max_requests_per_second=3) as http:
        eager = bearer((await new_key(http, "caller"))["secret"])
        answers = [await http.get("/v1/me", headers=eager) for _ in range(4)]
        assert [answer.status_code for answer in answers] == [200, 200, 200, 429]
        assert answers[-1].headers["Retry-After"] == "1"
        assert (await http.get("/v1/me")).status_code == 200
        clock.now += 1
        assert (await http.get("/v1/me", headers=eager)).status_code == 200


@pytest.mark.parametrize("scarce", ["requests", "memory"])
async def test_overload_answers_503_and_passes(environment, monkeypatch, scarce):
    monkeypatch.setattr(body, "ROOM", 3 * MB // 2)
    arrived, go_on, large = asyncio.Event(), asyncio.Event(), b" " * MB + b"[]"

    async def slowly():
        yield large
        arrived.set()
        await go_on.wait()

    async with raw_api(max_requests_in_flight=1 if scarce == "requests" else 10) as http:
        first = asyncio.create_task(http.post(REVIEWS, content=slowly()))
        await arrived.wait()
        refused = await http.post(REVIEWS, content=large)
        assert (await http.get("/v1/health")).status_code == 200
        go_on.set()
        assert (refused.status_code, refused.headers["Retry-After"]) == (503, "2")
        assert (await first).status_code == (await http.post(REVIEWS, content=large)).status_code == 200


def test_a_flood_of_unknown_fields_is_one_fault():
    with pytest.raises(ValidationError, match="5,000 fields, and takes only") as caught:
        Item.model_validate(dict.fromkeys(map(str, range(5000))))
    assert caught.value.error_count() == 1


def test_a_file_with_too_many_rows_is_refused_before_they_are_read_and_lines_are_not_rows(monkeypatch):
    monkeypatch.setattr(documents, "MAX_IMPORT", 3)
    assert len(documents.read_items(Upload("a.csv", b"output\n" + b'"two\nlines"\n' * 3), {}).items) == 3
    one_line = json.dumps([{"output": "Hello", "source": "neither"}] * 4).encode()
    for name, data in [("a.csv", b"output,source\n" + b"Hello,neither\n" * 4), ("a.json", one_line)]:
        with pytest.raises(TooLarge):
            documents.read_items(Upload(name, data), {})
