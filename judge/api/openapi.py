"""Completes the OpenAPI document that FastAPI derives from the routes."""

from collections import Counter
from copy import deepcopy
from typing import Any

from fastapi import FastAPI

from judge.api.examples import ANSWERS, BODIES

_DESCRIPTION = """Grades LLM outputs against a rubric, and says what your own experts would think of them.

* Send `Authorization: Bearer KEY`.
* A list is `{data, next_cursor}`. Pass `next_cursor` as `cursor` until it is null.
* Every failure is `{"error": {"code", "message"}}`. A judge that fails is no such failure: its grade has
  `status: error` and null scores.
* A POST that repeats an `Idempotency-Key` header gets the first answer again, and does nothing.
"""
_BASIC = {"type": "http", "scheme": "basic", "description": "Any user name, with the key as the password."}


def describe(api: FastAPI) -> dict[str, Any]:
    if not hasattr(api.state, "description"):
        api.state.description = _completed(deepcopy(api.openapi()))
    document: dict[str, Any] = api.state.description
    return document


def _completed(document: dict[str, Any]) -> dict[str, Any]:
    document["info"]["description"] = _DESCRIPTION
    document["components"]["securitySchemes"]["HTTPBasic"] = _BASIC
    for name, example in ANSWERS.items():
        document["components"]["schemas"][name]["examples"] = [example]
    operations = {
        f"{method.upper()} {path.removeprefix('/v1')}": operation
        for path, methods in document["paths"].items()
        for method, operation in methods.items()
    }
    for route, operation in operations.items():
        for media in operation.get("requestBody", {}).get("content", {}).values():
            if route in BODIES:
                media["examples"] = {title: {"value": body} for title, body in BODIES[route].items()}
        for status, answer in operation["responses"].items():
            if not status.startswith("2"):  # FastAPI files them under the route's own media type.
                answer["content"] = {"application/json": {"schema": {"$ref": "#/components/schemas/Failure"}}}
    # Generated clients name their methods after these: `grade`, not `grade_v1_grade_post`.
    short = {route: operation["operationId"].partition("_v1_")[0] for route, operation in operations.items()}
    uses = Counter(short.values())
    for route, name in short.items():
        if uses[name] == 1:
            operations[route]["operationId"] = name
    return document
