"""Turns a sign-in link into an HttpOnly cookie.

The key follows the # of the link, which browsers never send, so a script on the page posts it.
"""

from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from judge.core.errors import Unauthorized
from judge.core.key import COOKIE
from judge.service.access import authenticate
from judge.service.workspace import Workspace

_NINETY_DAYS = 90 * 24 * 3600
_PAGE = """<!doctype html>
<html lang="en">
<title>Signing in</title>
<meta name="viewport" content="width=device-width">
<link rel="icon" href="data:,">
<p id="status" style="font: 1.1rem system-ui; margin: 20vh 2rem; text-align: center">Signing you in…</p>
<script>
  const key = location.hash.slice(1);
  history.replaceState(null, "", location.pathname);
  fetch("sign-in", {method: "POST", headers: {Authorization: "Bearer " + key}}).then(answer => {
    if (answer.ok) location.replace("./");
    else document.getElementById("status").textContent = "This link no longer works. Please ask for a new one.";
  });
</script>
</html>"""


def routes(workspace: Workspace) -> list[Route]:
    async def page(_: Request) -> Response:
        return HTMLResponse(_PAGE)

    async def sign_in(request: Request) -> Response:
        # Another site cannot set this header, so it cannot sign a visitor in as someone else.
        secret = request.headers.get("Authorization", "").removeprefix("Bearer").strip()
        try:
            await authenticate(workspace, secret)
        except Unauthorized:
            return Response(status_code=401)
        response = Response(status_code=204)
        secure = workspace.base_url.startswith("https://")
        response.set_cookie(COOKIE, secret, max_age=_NINETY_DAYS, httponly=True, secure=secure, samesite="lax")
        return response

    return [Route("/sign-in", page), Route("/sign-in", sign_in, methods=["POST"])]
