import re
from datetime import timedelta

import pytest
from fastapi.routing import iter_route_contexts

from judge.api.parameters import KeyOf
from judge.core.errors import Unauthorized
from judge.core.key import NewKey
from judge.service import access
from tests.support.api import bearer, new_key, raw_api
from tests.support.server import ADMIN_KEY

pytestmark = [pytest.mark.anyio, pytest.mark.usefixtures("environment")]

PUBLIC = {"GET /v1/health", "GET /v1/openapi.json", "GET /v1/docs", "GET /v1/docs/{name}"}
# Reviews are blind only while none of these shows a judge's answer. Add to it with that in mind.
OPEN_TO_REVIEWERS = {
    "GET /v1/me",
    "GET /v1/assignments",
    "GET /v1/tasks/{task_id}",
    "PUT /v1/tasks/{task_id}/answers",
    "POST /v1/tasks/{task_id}/later",
    "POST /v1/rubrics/{name}/tasks",
    "POST /v1/rubrics/{name}/reviews",
    "POST /v1/rubrics/{name}/rounds/{round_id}/reveal",
}
OWNERS_ALONE = re.compile(r"/keys|/changes|/erasures|/trials|/jobs|^PUT /v1/rubrics|^POST .*/(calibrations|rounds)$")


def roles_of(dependant):
    own = set(dependant.call.roles) if isinstance(dependant.call, KeyOf) else set()
    return own.union(*map(roles_of, dependant.dependencies))


async def test_every_route_refuses_no_key_and_admits_exactly_its_roles():
    async with raw_api() as http:
        secrets = {role: (await new_key(http, role))["secret"] for role in ("owner", "caller", "reviewer")}
        del http.headers["Authorization"]
        admitted = {role: set() for role in [None, *secrets]}
        for route in iter_route_contexts(http.api.routes):
            for method in route.methods:
                call, url = f"{method} {route.path}", re.sub(r"{.*?}", "nothing", route.path)
                for role in admitted:
                    answer = await http.request(method, url, headers=bearer(secrets[role]) if role else {})
                    assert answer.status_code < 500, (call, role)
                    if answer.status_code not in (401, 403):
                        admitted[role].add(call)
                    if call not in PUBLIC:
                        expected = 401 if role is None else None if role in roles_of(route.dependant) else 403
                        assert (answer.status_code if answer.status_code in (401, 403) else None) == expected, call
    assert len(admitted["owner"]) > 60
    assert admitted[None] == PUBLIC
    assert admitted["reviewer"] - PUBLIC == OPEN_TO_REVIEWERS
    assert not any(map(OWNERS_ALONE.search, admitted["caller"]))
    assert admitted["caller"] < admitted["owner"] > admitted["reviewer"]


@pytest.mark.parametrize("authorization", ["", "Bearer wrong", "Bearer", "Basic ???", "Basic /w==", ADMIN_KEY])
async def test_without_a_valid_key_the_body_is_never_read(authorization):
    async def body():
        raise AssertionError("The body was read.")
        yield

    async with raw_api() as http:
        answer = await http.post("/v1/grade", content=body(), headers={"Authorization": authorization})
    assert (answer.status_code, answer.json()["error"]["code"]) == (401, "unauthorized")


async def test_a_key_works_as_a_basic_password_but_not_as_a_cookie():
    async with raw_api() as http:
        del http.headers["Authorization"]
        assert (await http.get("/v1/me", auth=("anyone", ADMIN_KEY))).status_code == 200
        assert (await http.get("/v1/me", headers={"Cookie": f"judge_key={ADMIN_KEY}"})).status_code == 401


async def test_a_revoked_key_stops_at_once_in_every_process_and_the_change_is_on_record():
    async with raw_api() as one, raw_api() as other:
        key = await new_key(one, "caller")
        assert (await other.get("/v1/me", headers=bearer(key["secret"]))).status_code == 200
        await one.delete(f"/v1/keys/{key['id']}")
        assert (await other.get("/v1/me", headers=bearer(key["secret"]))).status_code == 401
        changes = (await other.get("/v1/changes")).json()["data"]
    assert [each["action"] for each in changes] == ["revoked caller key", "issued caller key", "activated rubric"]


async def test_a_key_expires():
    async with raw_api() as http:
        wanted = NewKey(name="expert-1", role="owner")
        issued = access.issue_key(http.workspace, access.OWNER, wanted, lasts=timedelta(seconds=-1))
        with pytest.raises(Unauthorized):
            await access.authenticate(http.workspace, issued.secret)
