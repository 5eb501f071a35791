"""Retries and failures, against a scripted transport."""

import io
import weakref

import httpx
import pytest

from judge.client import AsyncClient, Client, http
from judge.client.calls import wait_for
from judge.core.errors import BadInput, NotFound, Refusal, Unavailable

ADDED = httpx.Response(200, json={"rows": 0, "items": 0})


@pytest.fixture
def scripted(monkeypatch):
    """`scripted(*answers)` gives a client, and the list of the requests that it sends."""
    monkeypatch.setattr(http, "_PAUSES", (0, 0, 0, None))

    def make(*answers, kind=Client):
        requests = []

        def answer(request):
            requests.append(request)
            found = answers[min(len(requests), len(answers)) - 1]
            if isinstance(found, Exception):
                raise found
            return found

        return kind("http://user:secret@localhost/v1/", "key", transport=httpx.MockTransport(answer)), requests

    return make


def test_a_write_is_repeated_with_one_idempotency_key_and_the_next_write_has_another(scripted):
    client, requests = scripted(httpx.ReadError("reset"), httpx.Response(503), httpx.Response(429), ADDED)
    client.add_reviews("replies", [])
    client.add_reviews("replies", [])
    keys = [request.headers["Idempotency-Key"] for request in requests]
    assert len(keys) == 5
    assert len(set(keys[:4])) == 1
    assert keys[4] != keys[0]


@pytest.mark.anyio
async def test_a_refusal_is_raised_as_itself_and_not_repeated(scripted):
    refusal = httpx.Response(404, json={"error": {"code": "unknown_rubric", "message": "No such rubric."}})
    client, requests = scripted(refusal, kind=AsyncClient)
    with pytest.raises(NotFound, match="No such rubric") as raised:
        await client.grade("replies", "Hi")
    assert (raised.value.problem.code, len(requests)) == ("unknown_rubric", 1)


def test_a_server_that_is_down_is_named_without_the_password(scripted):
    client, requests = scripted(httpx.ConnectError("refused"))
    with pytest.raises(Unavailable, match="No answer from http://localhost"):
        client.me()
    assert len(requests) == 4


@pytest.mark.parametrize("status", [200, 502])
def test_a_proxys_page_is_a_refusal(scripted, status):
    with pytest.raises(Refusal, match=str(status)):
        scripted(httpx.Response(status, html="<h1>Sign in</h1>"))[0].me()


def test_a_download_that_breaks_off_says_so_and_is_not_started_again(scripted):
    async def broken():
        yield b"id\r\n"
        raise httpx.RemoteProtocolError("cut")

    client, requests = scripted(httpx.Response(200, content=broken()))
    with pytest.raises(Unavailable, match="incomplete"):
        client.export("replies", "grades", io.BytesIO())
    assert len(requests) == 1


def test_what_cannot_be_sent_is_refused_before_any_request(scripted):
    client, requests = scripted(ADDED)
    with pytest.raises(BadInput, match="text and JSON"):
        client.grade("replies", object())
    with pytest.raises(BadInput, match="text and JSON"):
        client.grade_many("replies", [{"output": object()}])
    with pytest.raises(BadInput, match="JUDGE_API_KEY"):
        Client("http://localhost", "“key”")
    assert not requests


@pytest.mark.parametrize("url", ["localhost:8000", "http://", "http://localhost:8000x", "http://localhost:80000"])
def test_a_malformed_address_is_refused(url):
    with pytest.raises(BadInput, match="JUDGE_URL"):
        Client(url)


def test_a_blocking_call_on_the_clients_own_loop_is_refused_rather_than_left_hanging(scripted):
    async def misuse():
        scripted(ADDED)[0].add_reviews("replies", [])

    with pytest.raises(RuntimeError, match="AsyncClient"):
        wait_for(misuse())


def test_a_body_is_freed_without_waiting_for_a_garbage_collection():
    sent = []

    def answer(request):
        sent.append(weakref.ref(request))
        return httpx.Response(200, json={"rows": 0, "items": 0})

    with Client("http://localhost", "key", transport=httpx.MockTransport(answer)) as client:
        client.add_reviews("replies", [])
    assert [request() for request in sent] == [None]
