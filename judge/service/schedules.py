"""Work that recurs. To add some, list it in SCHEDULES."""

from collections.abc import Awaitable, Callable
from typing import NamedTuple

from judge.service.weekly import run_unless_switched_off
from judge.service.workspace import Workspace


class Schedule(NamedTuple):
    """Run by one worker for each time that is due. After downtime, and at the very first start, it runs once.

    It is tried again if it raises or its worker dies, so `work` must be safe to repeat.
    """

    name: str
    cron: str
    """In UTC."""
    work: Callable[[Workspace], Awaitable[object]]
    """Awaited on the workspace's event loop, so blocking calls belong in `asyncio.to_thread`."""


# Hourly, so that a round closed by hand is followed up soon, and a failed step or webhook is tried again.
SCHEDULES = [Schedule("weekly-cycle", "0 * * * *", run_unless_switched_off)]
