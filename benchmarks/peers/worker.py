"""What each peer's process does: take a job from standard input, grade it, and say how many items passed."""

import asyncio
import json
import os
import sys
from collections.abc import Awaitable, Callable
from typing import NamedTuple


class Job(NamedTuple):
    model: str
    concurrency: int
    criteria: dict[str, str]
    """Each criterion's question and levels, as one text."""
    items: list[dict[str, str]]


def serve(grade: Callable[[Job], int]) -> None:
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # Whatever the peer prints goes to its log.
    for line in sys.stdin:
        print(grade(Job(**json.loads(line))), file=answers, flush=True)


async def count_passes[T](passes: Callable[[T], Awaitable[bool]], items: list[T], concurrency: int) -> int:
    waiting = iter(items)

    async def lane() -> int:
        return sum([await passes(item) for item in waiting])

    return sum(await asyncio.gather(*(lane() for _ in range(concurrency))))
