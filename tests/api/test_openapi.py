import httpx
import jsonschema_rs
import pytest

from judge.api.examples import ANSWERS, BODIES
from judge.client.calls import wait_for


@pytest.fixture
def keyless(client):
    http = httpx.AsyncClient(transport=client.http.transport, base_url="http://localhost/v1")
    return lambda method, url, **request: wait_for(http.request(method, url, **request))


@pytest.fixture
def document(keyless):
    return keyless("GET", "openapi.json").json()


def operations(document):
    paths = document["paths"].items()
    return {f"{method.upper()} {path[3:]}": each for path, methods in paths for method, each in methods.items()}


def test_every_route_is_described_with_one_error_shape_and_a_name_of_its_own(document):
    found = operations(document)
    assert [route for route, each in found.items() if not each.get("description")] == []
    assert [route for route, each in found.items() if not each.get("security")] == ["GET /health"]
    assert len({each["operationId"] for each in found.values()}) == len(found)
    assert all("4XX" in each["responses"] for each in found.values())
    assert "wrote the output" in document["components"]["schemas"]["GradeRequest"]["properties"]["model"]["description"]
    assert "HTTPValidationError" not in document["components"]["schemas"]


def test_every_body_has_an_example_and_every_example_fits_its_schema(document):
    bodies = {route: each["requestBody"] for route, each in operations(document).items() if "requestBody" in each}
    assert bodies.keys() == BODIES.keys()
    shown = [
        (media["schema"], example["value"])
        for body in bodies.values()
        for media in body["content"].values()
        for example in media["examples"].values()
    ]
    for schema, value in shown + [({"$ref": f"#/components/schemas/{name}"}, each) for name, each in ANSWERS.items()]:
        jsonschema_rs.validate(schema | {"components": document["components"]}, value)


def test_the_examples_of_the_weekly_loop_work_in_order(client):
    routes = ["PUT /rubrics/{name}", "POST /grade", "POST /promptfoo/llm-rubric"]
    routes += [f"POST /rubrics/{{name}}/{what}" for what in ("grades", "rounds", "reviews", "calibrations")]
    for route in routes:
        method, path = route.format(name="support-reply").split()
        for body in BODIES[route].values():
            wait_for(client.http.call(method, f"/v1{path}", dict, body))
    assert client.reviews("support-reply")[0].round_id == client.rounds("support-reply")[0].id


@pytest.mark.parametrize(
    ("method", "url", "request_", "status", "said"),
    [
        ("GET", "nothing", {}, 404, "Not Found"),
        ("DELETE", "grade", {}, 405, "Not Allowed"),
        ("POST", "grade", {"json": {"rubric": "replies", "output": "Hi", "modle": "x"}}, 422, "modle"),
        ("POST", "grade", {"content": '{"rubric": ', "type": "application/json"}, 422, "not JSON"),
        ("POST", "grade", {"content": '{"rubric": "a"}', "type": "application/x-www-form-urlencoded"}, 422, "Type"),
    ],
)
def test_a_mistake_gets_the_one_error_shape_and_its_cause(client, keyless, method, url, request_, status, said):
    headers = {"Authorization": f"Bearer {client.issue_key('ci', 'caller').secret}"}
    headers["Content-Type"] = request_.get("type", "application/json")
    answer = keyless(method, url, headers=headers, json=request_.get("json"), content=request_.get("content"))
    assert answer.status_code == status
    assert answer.json()["error"].keys() == {"code", "message"}
    assert said in answer.json()["error"]["message"]
