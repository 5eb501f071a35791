"""With no server, a process grades the runs that it starts itself, and they stop when it does.

It joins no queue, so it takes on nobody else's work, and no worker goes on spending money after it has gone.
"""

import asyncio
from contextlib import suppress
from datetime import timedelta
from functools import partial

from judge.core.base import now
from judge.core.errors import Unavailable
from judge.service.run_chunks import CHUNKS_AT_ONCE, grade_chunk, patiently
from judge.service.workspace import Workspace
from judge.store import runs

LEASE = timedelta(seconds=30)


def attend(workspace: Workspace, run_id: str) -> None:
    attended = workspace.runs.attended
    attended[run_id] = task = asyncio.create_task(_attend(workspace, run_id, attended.get(run_id)))
    task.add_done_callback(lambda _: attended.get(run_id) is task and attended.pop(run_id))


async def _attend(workspace: Workspace, run_id: str, earlier: asyncio.Task[None] | None) -> None:
    renewing = asyncio.create_task(_keep_lease(workspace, run_id))
    try:
        if earlier:  # Resumed while its last calls were still under way.
            await earlier
        await _grade_pending(workspace, run_id)
    finally:
        renewing.cancel()
        if workspace.runs.closing:
            await asyncio.to_thread(_leave, workspace, run_id)


async def _grade_pending(workspace: Workspace, run_id: str) -> None:
    room, start = asyncio.Semaphore(CHUNKS_AT_ONCE), 0
    async with asyncio.TaskGroup() as chunks:
        while await room.acquire() and not workspace.runs.closing:
            if not (span := await patiently(workspace, partial(_next_chunk, workspace, run_id, start))):
                break
            chunks.create_task(grade_chunk(workspace, run_id, *span)).add_done_callback(lambda _: room.release())
            start = span[1]


def _next_chunk(workspace: Workspace, run_id: str, start: int) -> tuple[int, int] | None:
    with workspace.db.read() as session:
        row = runs.get(session, run_id)
        first = runs.pending(session, run_id, start, 1) if row.status == "running" and row.attended_until else []
    return (first[0].position, first[0].position + row.chunk_size) if first else None


async def _keep_lease(workspace: Workspace, run_id: str) -> None:
    def renew() -> None:
        with workspace.db.write() as session:
            row = runs.get(session, run_id, lock=True)
            row.attended_until = row.attended_until and now() + LEASE

    while True:
        await asyncio.sleep(LEASE.total_seconds() / 6)
        await patiently(workspace, renew)


def _leave(workspace: Workspace, run_id: str) -> None:
    # If the database cannot be reached, the lease runs out to the same effect.
    with suppress(Unavailable), workspace.db.write() as session:
        if (row := runs.get(session, run_id, lock=True)).attended_until:
            runs.pause(row)
