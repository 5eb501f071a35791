"""Assembles the API."""

from importlib.metadata import version

from fastapi import FastAPI
from starlette.middleware import Middleware

from judge.api import (
    access,
    calibration,
    documents,
    errors,
    grades,
    integrations,
    operations,
    refinement,
    reviewing,
    reviews,
    rounds,
    rubrics,
    runs,
    suites,
)
from judge.api.guards.admission import Admission
from judge.api.guards.body import BodyLimits
from judge.api.guards.idempotency import Idempotency
from judge.api.guards.metering import Metering
from judge.service.metrics import Metrics
from judge.service.workspace import Workspace

_AREAS = (
    grades,
    runs,
    rubrics,
    reviews,
    rounds,
    reviewing,
    calibration,
    refinement,
    documents,
    suites,
    integrations,
    access,
    operations,
)


def create_api(workspace: Workspace) -> FastAPI:
    """The caller owns the workspace, and closes it."""
    metrics = Metrics(workspace)
    api = FastAPI(
        title="calibrated-judge",
        version=version("calibrated-judge"),
        openapi_url=None,
        responses=errors.RESPONSES,
        redirect_slashes=False,
        # FastAPI would otherwise send traces to wherever another program's OTEL_* variables point.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        middleware=[
            Middleware(Metering, metrics),
            Middleware(Admission, workspace),
            Middleware(BodyLimits),
            Middleware(Idempotency, workspace),
        ],
    )
    api.state.workspace, api.state.metrics = workspace, metrics
    errors.install(api)
    for area in _AREAS:
        api.include_router(area.router, prefix="/v1")
    return api
