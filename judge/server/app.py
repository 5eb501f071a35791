"""Puts the API, the sign-in page and the review app behind one ASGI application."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from starlette.applications import Starlette
from starlette.routing import Mount
from starlette.types import ASGIApp, Receive, Scope, Send

from judge.api.app import create_api
from judge.server import sign_in
from judge.server.review_app import create_review_app
from judge.service.working import working
from judge.service.workspace import Workspace


def create_app(workspace: Workspace, own_url: str) -> ASGIApp:
    """`own_url` is where this process can reach itself: the review app is a client like any other."""
    api = create_api(workspace)
    review_app = create_review_app(own_url)
    review_lifespan = review_app.lifespan()

    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        async with working(workspace), review_lifespan(app):
            yield
        await workspace.aclose()

    pages = Starlette(routes=[*sign_in.routes(workspace), Mount("/", review_app)], lifespan=lifespan)

    async def dispatch(scope: Scope, receive: Receive, send: Send) -> None:
        is_api_call = scope["type"] == "http" and f"{scope['path']}/".startswith("/v1/")
        await (api if is_api_call else pages)(scope, receive, send)

    return dispatch
