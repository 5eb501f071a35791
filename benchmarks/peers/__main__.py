"""CPU per item, beside other eval tools, on the same items and the same loopback provider.

    python -m benchmarks.peers [--probabilities] [--only TOOL ...] [--peer-python PYTHON]

PYTHON has autoevals, deepeval, inspect-ai and openai. `node` is on PATH, and promptfoo on NODE_PATH.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import product
from pathlib import Path
from statistics import median
from typing import NamedTuple

import psutil

from benchmarks.peers.ours import Ours
from benchmarks.peers.worker import Job
from benchmarks.prompt_size import CRITERIA, MODEL, make_items
from tests.support.provider import KEY
from tests.support.server import Server

HERE = Path(__file__).resolve().parent
CONCURRENCY = 64
SMALL_JOB = 16
PEERS = ("litellm", "autoevals", "deepeval", "promptfoo", "inspect")
ASK_FOR_PROBABILITIES = ("litellm", "deepeval")
NO_CALLS_HOME = {
    "LITELLM_OFFLINE_MODE": "true",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "LITELLM_MODE": "PRODUCTION",
    "PROMPTFOO_DISABLE_TELEMETRY": "1",
    "PROMPTFOO_DISABLE_UPDATE": "1",
    "PROMPTFOO_DISABLE_SHARING": "1",
    "PROMPTFOO_DISABLE_REMOTE_GENERATION": "1",
    "DEEPEVAL_TELEMETRY_OPT_OUT": "1",
    "DEEPEVAL_UPDATE_WARNING_OPT_IN": "0",
    "DEEPEVAL_DISABLE_DOTENV": "1",
}


class Tool(NamedTuple):
    pid: int
    grade: Callable[[Job], int]
    """Gives the number of items that passed."""


@contextmanager
def running(command: list[str], folder: Path, env: dict[str, str]) -> Iterator[subprocess.Popen]:
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with (
        (folder / "log").open("a") as log,
        subprocess.Popen(command, cwd=folder, env=env, stderr=log, **pipes) as child,
    ):
        try:
            yield child
        finally:
            child.kill()


def ask(peer: subprocess.Popen, folder: Path, job: Job) -> int:
    print(json.dumps(job._asdict()), file=peer.stdin, flush=True)
    return int(peer.stdout.readline() or sys.exit((folder / "log").read_text()[-3000:]))


def start_tools(stack: ExitStack, options: argparse.Namespace) -> dict[str, Tool]:
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    env = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
    env |= NO_CALLS_HOME | {"PYTHONPATH": str(HERE.parents[1]), "HOME": str(folder)}
    replies = [sys.executable, "-m", "benchmarks.peers.replies", *["--probabilities"] * options.probabilities]
    url = stack.enter_context(running(replies, folder, env)).stdout.readline().strip()
    env |= {"OPENAI_BASE_URL": url, "OPENAI_API_BASE": url, "OPENAI_API_KEY": KEY}

    settings = {"JUDGE_MODELS": f"openai/{MODEL}", "JUDGE_CONCURRENCY": str(CONCURRENCY)}
    server = stack.enter_context(Server(folder, **env | settings))
    ours, pid = Ours(server), server.process.pid
    tools = {
        "ours, single calls": Tool(pid, ours.single_calls),
        "ours, a run": Tool(pid, ours.run),
        "ours, cached": Tool(pid, partial(ours.single_calls, cached=True)),
    }
    for name in options.only or (ASK_FOR_PROBABILITIES if options.probabilities else PEERS):
        python = sys.executable if name == "litellm" else options.peer_python
        command, own = [python, "-m", f"benchmarks.peers.with_{name}"], {}
        if name == "promptfoo":  # It posts one event even with telemetry off, so that goes to loopback.
            command = ["node", str(HERE / "with_promptfoo.cjs")]
            own = {"HTTPS_PROXY": url.removesuffix("/v1"), "NO_PROXY": "127.0.0.1"}
        peer = stack.enter_context(running(command, folder, env | own))
        tools[name] = Tool(peer.pid, partial(ask, peer, folder))
    return tools


def cpu_seconds(pid: int) -> float:
    """User and system time of a process's threads and descendants."""
    process = psutil.Process(pid)
    return sum(sum(each.cpu_times()[:4]) for each in (process, *process.children(recursive=True)))


def new_job(criteria: int, items: int, repeat: int) -> Job:
    """Every tool gets the same jobs, and no two jobs share an item."""
    wordings = {name: "{}\n1: {}\n3: {}\n5: {}".format(*parts) for name, parts in [*CRITERIA.items()][:criteria]}
    return Job(MODEL, CONCURRENCY, wordings, make_items(items, f"{criteria}-{items}-{repeat}-"))


def cost(tool: Tool, job: Job) -> float:
    before = cpu_seconds(tool.pid)
    if (passed := tool.grade(job)) != len(job.items):
        sys.exit(f"Only {passed} of {len(job.items)} items passed: {tool.grade}")
    return cpu_seconds(tool.pid) - before


def measure(tools: dict[str, Tool], options: argparse.Namespace) -> dict[tuple[str, int], list[float]]:
    """A small job's cost is taken from a large one's, which leaves out what a tool spends once for each job."""
    found = {(name, criteria): [] for criteria in options.criteria for name in tools}

    def take_turn(pid: int, repeat: int) -> None:
        own = {name: tool for name, tool in tools.items() if tool.pid == pid}
        if repeat == 0:
            for tool in own.values():
                cost(tool, new_job(1, CONCURRENCY, -1))
        for criteria, (name, tool) in product(options.criteria, own.items()):
            small, large = (cost(tool, new_job(criteria, SMALL_JOB + more, repeat)) for more in (0, options.items))
            found[name, criteria].append(1000 * (large - small) / options.items)
            sys.stderr.write(f"{name}, {criteria}: {found[name, criteria][-1]:.2f}\n")

    pids = dict.fromkeys(tool.pid for tool in tools.values())
    with ThreadPoolExecutor(len(pids) if options.together else 1) as pool:
        for repeat in range(options.repeats):
            list(pool.map(partial(take_turn, repeat=repeat), pids))
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--probabilities", action="store_true", help="reply with token probabilities when asked")
    parser.add_argument("--only", nargs="+", choices=PEERS)
    parser.add_argument("--peer-python", default=sys.executable)
    parser.add_argument("--criteria", nargs="+", type=int, choices=(1, 4), default=(1, 4))
    parser.add_argument("--items", type=int, default=500)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--together", action="store_true", help="tools work at the same time: for a busy machine")
    options = parser.parse_args()
    with ExitStack() as stack:
        found = measure(start_tools(stack, options), options)
    print("| Criteria | Tool | CPU-ms an item | Range | Single calls ÷ this | A run ÷ this |\n" + "|---" * 6 + "|")
    for (name, criteria), each in found.items():
        ratios = (median(found[way, criteria]) / median(each) for way in ("ours, single calls", "ours, a run"))
        cells = [criteria, name, f"{median(each):.2f}", f"{min(each):.2f} to {max(each):.2f}"]
        print("|", " | ".join(map(str, cells + [f"{ratio:.2f}" for ratio in ratios])), "|")
    print(f"\nLoad average at the end: {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    main()
