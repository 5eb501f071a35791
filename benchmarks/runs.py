"""How fast runs go: `python -m benchmarks.runs [throughput] [workers] [size]`. The provider is on loopback."""

import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from judge import local
from judge.client.calls import wait_for
from judge.core.item import Item
from judge.core.run import Run, RunOptions
from judge.service.run_progress import get_run
from judge.service.runs import start_run
from judge.service.workspace import Workspace
from judge.settings import Settings
from tests.support.postgresql import Cluster
from tests.support.provider import KEY
from tests.support.runs import eventually, numbered, start_worker
from tests.support.server import Server
from tests.support.workspace import JUDGE, RUBRIC

DELAY = 0.2
TEXT = "Thank you for writing to us about your order. " * 32


@contextmanager
def provider_process(delay: float) -> Iterator[dict[str, str]]:
    command = [sys.executable, "-m", "tests.support.provider", "--delay", str(delay)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield {"OPENAI_API_BASE": process.stdout.readline().strip(), "OPENAI_API_KEY": KEY, "JUDGE_MODELS": JUDGE}
        finally:
            process.terminate()


def onlooker(database_url: str) -> Workspace:
    """A workspace that leaves its runs to the workers, without being one."""
    workspace = Workspace(Settings(database_url=database_url, models=[JUDGE]))
    workspace.runs.wake_worker = threading.Event()
    return workspace


def submit(workspace: Workspace, count: int, text: str) -> Run:
    return wait_for(start_run(workspace, RUBRIC, [Item(**each) for each in numbered(count, text)], RunOptions()))


def throughput(folder: Path, count: int = 4000, concurrency: int = 32) -> None:
    """Timed from the first item sent to the last grade received, with litellm already loaded."""

    def measure(name: str, client) -> None:
        client.grade_many(RUBRIC, numbered(concurrency, "Warm"))
        started = time.perf_counter()
        grades = client.grade_many(RUBRIC, numbered(count, TEXT))
        rate = sum(not grade.error for grade in grades) / (time.perf_counter() - started)
        print(f"{name}: {rate:.1f} grades a second, {rate * DELAY / concurrency:.1%} of what the provider allows")

    with provider_process(DELAY) as env:
        with Server(folder, **env, JUDGE_CONCURRENCY=str(concurrency)) as server, server.client() as client:
            measure("judge serve", client)
        os.environ.update(env)
        with local.Client(home=folder / "local", concurrency=concurrency) as client:
            measure("judge.local, with Python's default switch interval", client)


def workers(folder: Path, count: int = 1280, concurrency: int = 8) -> None:
    seconds, started_workers = [], []
    with Cluster() as cluster, provider_process(DELAY) as env:
        workspace = onlooker(url := cluster.new_database())

        def timed(items: int, text: str) -> float:
            run, started = submit(workspace, items, text), time.perf_counter()
            eventually(lambda: get_run(workspace, run.id).graded == items, 600)
            return time.perf_counter() - started

        try:
            for number in (1, 2):
                started_workers.append(
                    start_worker(folder, **env, JUDGE_DATABASE_URL=url, JUDGE_CONCURRENCY=str(concurrency))
                )
                timed(128 * number, f"Warm {number}")
                seconds.append(timed(count, f"{number} {TEXT}"))
                print(f"{number} worker(s): {seconds[-1]:.1f} s for {count:,} items")
        finally:
            for worker in started_workers:
                worker.terminate()
                worker.wait()
    print(f"two workers are {seconds[0] / seconds[1]:.2f} times as fast as one")


def size(folder: Path, count: int = 10_000) -> None:
    """With checks alone, so that no provider's pace hides how our own work grows."""
    (folder / "rubric.yaml").write_text("name: sized\nchecks:\n  - {type: contains, value: order}\n")
    for items in (count, 10 * count):
        with (folder / "items.jsonl").open("w") as file:
            file.writelines(f"{json.dumps({'id': at, 'output': f'{TEXT} {at}'})}\n" for at in range(items))
        command = [sys.executable, "-m", "judge.cli", "grade", "items.jsonl", "-r", "rubric.yaml", "--json"]
        env, started = os.environ | {"JUDGE_HOME": str(folder / str(items))}, time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, env=env, stdout=subprocess.PIPE)
        lines = sum(1 for _ in process.stdout)
        *_, usage = os.wait4(process.pid, 0)
        print(
            f"{lines:,} of {items:,} items: {time.perf_counter() - started:.1f} s, "
            f"{usage.ru_utime + usage.ru_stime:.1f} CPU-s, {usage.ru_maxrss / 1024:.0f} MB at most"
        )


def main(*parts) -> None:
    by_name = {part.__name__: part for part in parts}
    for name in sys.argv[1:] or by_name:
        with tempfile.TemporaryDirectory() as folder:
            by_name[name](Path(folder))
        print(f"({name} ended at a load average of {os.getloadavg()[0]:.1f})")


if __name__ == "__main__":
    main(size, throughput, workers)
