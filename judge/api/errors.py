"""Every failure leaves in one shape: {"error": {"code", "message"}}."""

from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from judge.core.base import Value
from judge.core.errors import BadInput, Problem, Refusal, describe_field


class Failure(Value):
    error: Problem


RESPONSES: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": Failure, "description": "The request was refused, and nothing was stored."},
    503: {"model": Failure, "description": "Try again after the seconds in Retry-After."},
}
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "1"}, 503: {"Retry-After": "2"}}


def refusal_response(refusal: Refusal) -> JSONResponse:
    return _response(refusal.status, refusal.problem, _HEADERS.get(refusal.status))


def install(api: FastAPI) -> None:
    @api.exception_handler(Refusal)
    async def refused(_: Request, refusal: Refusal) -> JSONResponse:
        return refusal_response(refusal)

    @api.exception_handler(RequestValidationError)
    async def invalid(_: Request, error: RequestValidationError) -> JSONResponse:
        if isinstance(error.body, bytes) and error.body:  # FastAPI left it unparsed, as with `curl -d` alone.
            return refusal_response(BadInput("Send the body as JSON, with `Content-Type: application/json`."))
        faults = map(_fault, error.errors()[:5])
        return refusal_response(BadInput("; ".join(faults).encode(errors="replace").decode()))

    @api.exception_handler(HTTPException)
    async def unroutable(_: Request, error: HTTPException) -> JSONResponse:
        problem = Problem(code=HTTPStatus(error.status_code).name.lower(), message=error.detail)
        return _response(error.status_code, problem, error.headers)

    @api.exception_handler(Exception)
    async def crashed(_: Request, error: Exception) -> JSONResponse:
        return refusal_response(Refusal("The server failed unexpectedly. Its log has the details."))


def _fault(detail: Mapping[str, Any]) -> str:
    if detail["type"] == "json_invalid":
        return f"The body is not JSON: {detail['ctx']['error']} at character {detail['loc'][-1]}."
    return describe_field(tuple(detail["loc"][1:] or detail["loc"]), detail["msg"])


def _response(status: int, problem: Problem, headers: Mapping[str, str] | None) -> JSONResponse:
    return JSONResponse(Failure(error=problem).model_dump(), status, headers)
