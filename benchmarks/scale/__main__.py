"""Time routes, pages and commands on a workspace with many stored grades. The scores are simulated.

python -m benchmarks.scale 1000 100000 1000000
"""

import re
import sys
import tempfile
import time
from collections import defaultdict
from itertools import chain
from pathlib import Path

from benchmarks.scale.steps import commands, pages, routes, weekly_loop
from benchmarks.scale.stock import fill
from judge.client import Client
from tests.support.provider import Provider
from tests.support.server import ADMIN_KEY, Server
from tests.support.workspace import JUDGE, RUBRIC


def warm_up(client: Client) -> None:
    """Load litellm and scikit-learn, on a rubric of its own."""
    client.put_rubric(RUBRIC.changed(name="warm"))
    client.grade_many("warm", [{"output": "Hello."}])
    client.open_round("warm")
    client.calibrate("warm")
    client.report("warm")


def measure(count: int) -> dict[str, str]:
    with tempfile.TemporaryDirectory() as scratch, Provider() as provider:
        folder = Path(scratch)
        (folder / "home").mkdir()
        fill(folder / "home" / "judge.db", count)
        with Server(folder, JUDGE_MODELS=JUDGE, **provider.env) as server, Client(server.url, ADMIN_KEY) as client:
            warm_up(client)
            figures = {}
            for title, step in chain(*(steps(client, server) for steps in (weekly_loop, routes, pages, commands))):
                started = time.perf_counter()
                step()
                figures[title] = f"{1000 * (time.perf_counter() - started):,.0f} ms"
            peak_kb = re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{server.process.pid}/status").read_text())[1]
    return figures | {"The server's peak memory": f"{int(peak_kb) // 1024} MB"}


if __name__ == "__main__":
    sizes = [int(size) for size in sys.argv[1:]] or [1000, 100_000, 1_000_000]
    table = defaultdict(list)
    for size in sizes:
        for row, figure in measure(size).items():
            table[row].append(figure)
    print("| Stored grades |", " | ".join(f"{size:,}" for size in sizes), "|\n|---|" + "--:|" * len(sizes))
    for row, figures in table.items():
        print(f"| {row} |", " | ".join(figures), "|")
