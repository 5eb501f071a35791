"""Keeps other sites out of the server, and keeps its pages from loading anything from other sites."""

import ipaddress
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from judge.api.errors import refusal_response
from judge.core.errors import Forbidden
from judge.settings import Settings

# No other origin is named, so an image or link that slips into a page cannot tell anyone what was read.
_POLICY = (
    b"default-src 'self' data: blob:; script-src 'self' 'unsafe-inline' 'wasm-unsafe-eval' blob:; "
    b"style-src 'self' 'unsafe-inline'; object-src 'none'; base-uri 'self'; form-action 'self'; frame-ancestors 'self'"
)
_HEADERS = [
    (b"content-security-policy", _POLICY),
    (b"x-content-type-options", b"nosniff"),
    (b"x-dns-prefetch-control", b"off"),
    (b"referrer-policy", b"same-origin"),
]


class Boundary:
    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app = app
        self._public_origin = origin_of(settings.public_url or "")
        named = [settings.public_url or "", *settings.allowed_hosts]
        self._hosts = {"localhost", "127.0.0.1", "::1", *filter(None, map(host_of, named))}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)

        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", ()), *_HEADERS]
            await send(message)

        if (refusal := self._refusal(scope)) is None:
            return await self._app(scope, receive, with_headers)
        if scope["type"] == "websocket":
            return await send({"type": "websocket.close"})
        return await refusal_response(refusal)(scope, receive, with_headers)

    def _refusal(self, scope: Scope) -> Forbidden | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "")
        # A page elsewhere can point its own name at this address (DNS rebinding), but cannot hide that name.
        if (name := host_of(host)) not in self._hosts and name != scope["server"][0]:
            return Forbidden(
                "This server does not answer to that host name. Set JUDGE_PUBLIC_URL or JUDGE_ALLOWED_HOSTS.",
                code="foreign_host",
            )
        is_foreign = headers.get("origin") not in (None, self._public_origin, f"http://{host}", f"https://{host}")
        follows_link = scope.get("method") == "GET" and headers.get("sec-fetch-mode") == "navigate"
        if is_foreign or (headers.get("sec-fetch-site") in ("cross-site", "same-site") and not follows_link):
            return Forbidden("Pages of other sites may not call this server.", code="cross_site")
        return None


def host_of(address: str) -> str:
    """The name in a URL or a Host header, in lower case and without a port. Empty if there is none."""
    try:
        return urlsplit(address if "://" in address else f"//{address}").hostname or ""
    except ValueError:
        return ""


def origin_of(url: str) -> str:
    return "://".join(urlsplit(url)[:2])


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
