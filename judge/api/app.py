"""Assembles the API."""

from importlib.metadata import version

from fastapi import FastAPI

from judge.api import (
    access,
    calibration,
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
    suites,
    integrations,
    access,
    operations,
)


def create_api(workspace: Workspace) -> FastAPI:
    """The caller owns the workspace, and closes it."""
    api = FastAPI(
        title="calibrated-judge",
        version=version("calibrated-judge"),
        openapi_url=None,
        responses=errors.RESPONSES,
        redirect_slashes=False,
    )
    api.state.workspace = workspace
    errors.install(api)
    for area in _AREAS:
        api.include_router(area.router, prefix="/v1")
    return api
