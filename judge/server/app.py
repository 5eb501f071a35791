"""Puts the API, the sign-in page and the review app behind one ASGI application."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.routing import Mount
from starlette.types import ASGIApp, Receive, Scope, Send
from streamlit import config, logger

from judge.api.app import create_api
from judge.core.limits import MAX_BODY, MB
from judge.server import sign_in
from judge.server.boundary import Boundary, origin_of
from judge.server.review_app import create_review_app
from judge.server.uploads import Uploads
from judge.service.working import working
from judge.service.workspace import Workspace


def create_app(workspace: Workspace, own_url: str) -> ASGIApp:
    """`own_url` is where this process can reach itself: the review app is a client like any other."""
    api = create_api(workspace)
    review_app = create_review_app(own_url)
    _fit_streamlit(workspace)
    review_lifespan = review_app.lifespan()

    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        async with working(workspace), review_lifespan(app):
            yield
        await workspace.aclose()

    routes = [*sign_in.routes(workspace), Mount("/", review_app)]
    pages = Starlette(routes=routes, middleware=[Middleware(Uploads, workspace)], lifespan=lifespan)

    async def dispatch(scope: Scope, receive: Receive, send: Send) -> None:
        is_api_call = scope["type"] == "http" and f"{scope['path']}/".startswith("/v1/")
        await (api if is_api_call else pages)(scope, receive, send)

    return Boundary(dispatch, workspace.settings)


def _fit_streamlit(workspace: Workspace) -> None:
    config.set_option("server.maxUploadSize", MAX_BODY // MB)
    # Given an origin that it does not know, it would ask an outside service for this machine's address.
    config.set_option("server.corsAllowedOrigins", [origin_of(workspace.base_url)])
    # Rich would print exceptions whole, around the log.
    config.set_option("logger.enableRich", False)
    config.set_option("logger.messageFormat", "%(message)s")
    logger.update_formatter()
