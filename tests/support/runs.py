"""Items for runs, a provider's bad habits, and waiting for what happens in the background."""

import os
import subprocess
import sys
import time

from tests.support.provider import fault, verdict


def numbered(count, text="Reply"):
    return [{"item_id": f"item-{number}", "output": f"{text} {number}"} for number in range(count)]


def refusing(is_refused):
    """A provider's `respond` that answers 401, which is not retried, for the outputs that `is_refused`."""
    return lambda call: fault(401) if is_refused(call.field("output")) else verdict(call)


def eventually(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return result


def start_worker(folder, **env):
    """`judge worker` as a process of its own, once it is ready."""
    log = folder / f"worker-{time.monotonic_ns()}.log"
    with log.open("w") as file:
        command = [sys.executable, "-m", "judge.cli", "worker"]
        process = subprocess.Popen(command, env=os.environ | env, cwd=folder, stdout=file, stderr=file)
    eventually(lambda: "Working." in log.read_text() or process.poll() is not None)
    assert process.poll() is None, log.read_text()
    return process
