import asyncio
from datetime import timedelta

import pytest
from sqlmodel import select

from judge.core.base import fingerprint
from judge.service import idempotency as once
from judge.service.access import OWNER
from judge.store import idempotency
from judge.store.tables.operations import AnswerRow
from tests.support.api import bearer, new_key, raw_api

pytestmark = [pytest.mark.anyio, pytest.mark.usefixtures("environment")]

REVIEWS, ONCE = "/v1/rubrics/replies/reviews", {"Idempotency-Key": "once"}
ANSWER = [{"item_id": "a", "criterion": "polite", "score": True}]


async def add_item(http):
    score = {"item_id": "a", "judge": "other", "criterion": "polite", "score": True}
    (await http.post("/v1/rubrics/replies/grades", json=[score])).raise_for_status()


async def stored_reviews(http):
    return len((await http.get(REVIEWS)).json()["data"])


async def test_repeats_at_once_in_two_processes_and_after_a_restart_write_once():
    async with raw_api() as one, raw_api() as other:
        await add_item(one)
        answers = await asyncio.gather(*(http.post(REVIEWS, json=ANSWER, headers=ONCE) for http in [one, other] * 3))
    async with raw_api() as restarted:
        answers.append(await restarted.post(REVIEWS, json=ANSWER, headers=ONCE))
        assert await stored_reviews(restarted) == 1
    assert [answer.json() for answer in answers] == [{"rows": 1, "items": 1}] * 7
    assert sum("Idempotent-Replayed" in answer.headers for answer in answers) == 6


async def test_the_same_header_is_refused_for_another_request_but_free_for_another_key():
    async with raw_api() as http:
        await add_item(http)
        await http.post(REVIEWS, json=ANSWER, headers=ONCE)
        for url, body in [(REVIEWS, ANSWER * 2), ("/v1/rubrics/other/reviews", ANSWER)]:
            assert (await http.post(url, json=body, headers=ONCE)).json()["error"]["code"] == "idempotency_key_reused"
        colleague = bearer((await new_key(http, "owner"))["secret"])
        await http.post(REVIEWS, json=ANSWER, headers=ONCE | colleague)
        assert await stored_reviews(http) == 2


async def test_a_refused_request_may_be_tried_again():
    async with raw_api() as http:
        assert (await http.post(REVIEWS, json=ANSWER, headers=ONCE)).status_code == 422
        await add_item(http)
        assert (await http.post(REVIEWS, json=ANSWER, headers=ONCE)).status_code == 200


async def test_the_claim_of_a_process_that_died_lapses(monkeypatch):
    monkeypatch.setattr(once, "_SECONDS_BETWEEN_RENEWALS", 0.01)
    async with raw_api() as http:
        await add_item(http)
        with http.workspace.db.write() as session:
            idempotency.claim(session, fingerprint("admin", "once"), "unfinished", lease=timedelta(seconds=-1))
        assert (await http.post(REVIEWS, json=ANSWER, headers=ONCE)).json() == {"rows": 1, "items": 1}


async def test_a_request_that_outlasts_its_lease_is_not_done_again(monkeypatch):
    monkeypatch.setattr(once, "LEASE", timedelta(seconds=-1))  # As when a long write has kept it from renewing.
    done = []

    async def act():
        done.append("once")
        await requests.do(OWNER, "another", "request", answer)
        return await answer()

    async def answer():
        return once.Answer(200, None, b"")

    async with raw_api() as http:
        requests = once.Once(http.workspace)
        for _ in range(2):
            await requests.do(OWNER, "long", "request", act)
    assert done == ["once"]


async def test_an_issued_secret_is_neither_stored_nor_issued_twice():
    async with raw_api() as http:
        wanted = {"name": "expert-1", "role": "reviewer"}
        first, second = [await http.post("/v1/keys", json=wanted, headers=ONCE) for _ in range(2)]
        assert first.json()["secret"] and second.json()["error"]["code"] == "already_done"
        assert len((await http.get("/v1/keys")).json()["data"]) == 1
        with http.workspace.db.read() as session:
            assert session.exec(select(AnswerRow.body)).all() == [None]
