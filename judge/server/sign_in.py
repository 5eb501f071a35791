"""Turns a sign-in link into an HttpOnly cookie.

The key follows the # of the link, which browsers never send, so a script on the page posts it.
"""

from importlib.resources import files

from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from judge.api.errors import refusal_response
from judge.api.guards.admission import presented_secret
from judge.core.errors import Refusal
from judge.core.key import COOKIE
from judge.service.access import authenticate
from judge.service.workspace import Workspace

_NINETY_DAYS = 90 * 24 * 3600


def routes(workspace: Workspace) -> list[Route]:
    html = (files("judge.server") / "sign_in.html").read_text(encoding="utf-8")

    async def page(_: Request) -> Response:
        return HTMLResponse(html)

    async def sign_in(request: Request) -> Response:
        secret = presented_secret(request.headers) or ""
        try:
            await authenticate(workspace, secret)
        except Refusal as refusal:
            return refusal_response(refusal)
        response = Response(status_code=204)
        secure = workspace.base_url.startswith("https://")
        response.set_cookie(COOKIE, secret, max_age=_NINETY_DAYS, httponly=True, secure=secure, samesite="lax")
        return response

    return [Route("/sign-in", page), Route("/sign-in", sign_in, methods=["POST"])]
