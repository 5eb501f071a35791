"""Makes a long-lived process a worker: it shares the runs and schedules of every other on its database."""

import asyncio
import signal
from collections.abc import AsyncIterator, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress

from judge.service.schedules import SCHEDULES, Schedule
from judge.service.workspace import Workspace
from judge.settings import Settings
lazy from judge.service.worker import Worker

_THREADS = 100
"""By default there are a handful, and writers that wait for SQLite would leave none for reading."""


@asynccontextmanager
async def working(workspace: Workspace, schedules: Sequence[Schedule] = SCHEDULES) -> AsyncIterator[None]:
    """For one workspace of a process at a time. On leaving, it grades no more runs, and other workers go on."""
    loop = asyncio.get_running_loop()
    loop.set_default_executor(ThreadPoolExecutor(_THREADS))
    worker = Worker(workspace, loop, schedules)
    await asyncio.to_thread(worker.start)
    try:
        yield
    finally:
        await asyncio.to_thread(worker.stop_dispatching)
        await workspace.runs.drain()
        await asyncio.to_thread(worker.stop)


async def work_until_stopped(settings: Settings, announce: Callable[[], object]) -> None:
    stopped = asyncio.Event()
    with suppress(NotImplementedError):  # On Windows.
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, stopped.set)
    workspace = Workspace(settings)
    try:
        async with working(workspace):
            announce()
            await stopped.wait()
    finally:
        await workspace.aclose()
