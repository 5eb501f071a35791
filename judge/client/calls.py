"""How one async method serves both clients, with its signature kept for type checkers."""

import asyncio
import functools
import os
import threading
from collections.abc import Callable, Coroutine
from typing import Any, Concatenate, overload

lazy import httpx

from judge import DEFAULT_PORT
from judge.client.http import Http

_THREAD = "judge-client"


class Calls:
    """Base of each area's calls."""

    def __init__(
        self, url: str | None = None, key: str | None = None, *, transport: httpx.AsyncBaseTransport | None = None
    ) -> None:
        url = url or os.environ.get("JUDGE_URL") or f"http://127.0.0.1:{DEFAULT_PORT}"
        self.http = Http(url, key or os.environ.get("JUDGE_API_KEY"), transport)


class Blocking:
    """Marks a client whose calls return their results."""


class Awaiting:
    """Marks a client whose calls return coroutines."""


class call[**P, T]:
    def __init__(self, method: Callable[Concatenate[Any, P], Coroutine[Any, Any, T]]) -> None:
        self.method = method

    @overload
    def __get__(self, client: Blocking, owner: type) -> Callable[P, T]: ...
    @overload
    def __get__(self, client: Awaiting | None, owner: type) -> Callable[P, Coroutine[Any, Any, T]]: ...
    def __get__(self, client: object, owner: type) -> Callable[..., Any]:
        bound = self.method.__get__(client, owner)
        if isinstance(client, Blocking):
            return functools.wraps(bound)(lambda *args, **kwargs: wait_for(bound(*args, **kwargs)))
        return bound  # type: ignore[no-any-return]


def wait_for[T](work: Coroutine[Any, Any, T]) -> T:
    """Run on the loop that all blocking clients share, where their connections live."""
    with _starting:
        loop = _background_loop(os.getpid())
    if threading.current_thread().name == _THREAD:
        work.close()
        raise RuntimeError("A blocking client would wait for itself here. In async code, use AsyncClient.")
    future = asyncio.run_coroutine_threadsafe(work, loop)
    try:
        return future.result()
    finally:
        future.cancel()  # On Ctrl+C.


_starting = threading.Lock()


@functools.cache
def _background_loop(process_id: int) -> asyncio.AbstractEventLoop:
    """One for each process, since a forked child does not inherit the thread."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name=_THREAD, daemon=True).start()
    return loop
