"""Requests, safe retries, paging, and refusals turned back into exceptions."""

import asyncio
import functools
from collections.abc import Callable, Mapping
from typing import Any
from urllib.parse import quote

from pydantic import AnyHttpUrl, TypeAdapter, ValidationError
from pydantic_core import PydanticSerializationError, to_json
lazy import httpx  # It loads its own command line, with rich and click.

from judge.core.base import new_id
from judge.core.errors import BadInput, Refusal, Unavailable
from judge.core.page import MAX_PAGE, Page

_PAUSES = (0.25, 1.0, 3.0, None)
_REFUSALS = {refusal.status: refusal for refusal in Refusal.__subclasses__()}


def path(*segments: str) -> str:
    """A URL path in which each name stays one segment, whatever it holds."""
    return "/v1/" + "/".join(quote(segment, safe="").replace(".", "%2E") for segment in segments)


def as_json(body: object) -> bytes:
    try:
        return to_json(body, exclude_none=False, by_alias=True)
    except PydanticSerializationError as error:
        raise BadInput(f"Only text and JSON values can be sent. {error}") from None


class Http:
    def __init__(self, url: str, key: str | None, transport: httpx.AsyncBaseTransport | None) -> None:
        try:
            url = str(AnyHttpUrl(url))
        except ValidationError:
            raise BadInput("The server's address (JUDGE_URL) must be a URL such as http://127.0.0.1:8000.") from None
        if key and not (key.strip().isascii() and key.strip().isprintable()):
            raise BadInput("The key (JUDGE_API_KEY) holds a character that no key has. Copy it again.")
        self.transport = transport
        self._client = httpx.AsyncClient(
            base_url=url.rstrip("/").removesuffix("/v1"),
            headers={"Authorization": f"Bearer {key.strip()}"} if key and key.strip() else {},
            # The server bounds the judge's time; a grade may rightly take minutes.
            timeout=httpx.Timeout(900, connect=10, pool=None),
            transport=transport,
        )

    async def call[T](self, method: str, url: str, answer: type[T], body: object = None, **query: object) -> T:
        response = await self.send(method, url, None if body is None else as_json(body), query)
        if "json" not in response.headers.get("Content-Type", ""):
            raise Unavailable(f"The server answered {response.status_code} with no JSON. Check JUDGE_URL.")
        return _reader(answer).validate_json(response.content)  # type: ignore[arg-type, no-any-return]

    async def everything[T](self, url: str, entry: type[T], **query: object) -> list[T]:
        """Every page of a list."""
        found: list[T] = []
        cursor = None
        while True:
            page = await self.call("GET", url, Page[entry], limit=MAX_PAGE, cursor=cursor, **query)  # type: ignore[valid-type]
            found += page.data
            if (cursor := page.next_cursor) is None:
                return found

    async def download(self, url: str, write: Callable[[bytes], object], **query: object) -> None:
        """Not retried once it has begun, since part of it has been written."""
        response = await self.send("GET", url, query=query, stream=True)
        try:
            async for chunk in response.aiter_bytes():
                write(chunk)
        except httpx.TransportError as error:
            raise Unavailable("The download broke off and is incomplete. Try again.", code="incomplete") from error
        finally:
            await response.aclose()

    async def send(
        self,
        method: str,
        url: str,
        content: bytes | None = None,
        query: Mapping[str, Any] | None = None,
        *,
        stream: bool = False,
        content_type: str = "application/json",
    ) -> httpx.Response:
        headers = {"Content-Type": content_type}
        if method == "POST" and url != "/v1/grade":
            # Makes a repeat harmless. Grading needs none: a repeated item is not counted or paid for twice.
            headers["Idempotency-Key"] = new_id()
        params = {name: value for name, value in (query or {}).items() if value is not None}
        request = self._client.build_request(method, url, content=content, params=params, headers=headers)
        for pause in _PAUSES:
            try:
                response = await self._client.send(request, stream=stream)
                if not response.is_success:
                    await response.aread()
            except httpx.TransportError as error:
                if pause is None:
                    address = self._client.base_url.copy_with(userinfo=b"")
                    raise Unavailable(
                        f"No answer from {address} ({type(error).__name__}).", code="unreachable"
                    ) from error
                await asyncio.sleep(pause)
                continue
            if response.is_closed:
                # Its stream points back at it, which would keep both bodies in memory until a garbage collection.
                response.stream = httpx.ByteStream(b"")
            if response.is_success:
                return response
            if pause is None or response.status_code not in (429, 502, 503, 504):
                break
            retry_after = response.headers.get("Retry-After", "")
            await asyncio.sleep(max(pause, min(int(retry_after), 30) if retry_after.isdigit() else 0))
        raise _refusal(response)

    async def aclose(self) -> None:
        await self._client.aclose()


@functools.cache
def _reader(answer: type) -> TypeAdapter[Any]:
    return TypeAdapter(answer)


def _refusal(response: httpx.Response) -> Refusal:
    refusal = _REFUSALS.get(response.status_code, Refusal)
    try:
        problem = response.json()["error"]
        return refusal(problem["message"], code=problem["code"])
    except ValueError, KeyError, TypeError:  # A proxy answered, not the API.
        return refusal(f"The server answered {response.status_code} {response.reason_phrase}.")
