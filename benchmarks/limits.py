"""Sends input past each limit, then the largest of real use, to a server that is capped at 2 GB. Linux only."""

import asyncio
import gzip
import io
import json
import os
import resource
import tempfile
import time
import zipfile
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

import httpx

from judge.api.guards.admission import Admission
from judge.api.guards.body import BodyLimits
from judge.api.guards.idempotency import Idempotency
from judge.api.guards.metering import Metering
from judge.core.limits import MAX_BODY, MAX_ENTRIES, MAX_FIELD, MB
from judge.files.source import ALWAYS_UNPACKED, MAX_ROW_CHARACTERS
from judge.files.workbook import MAX_ELEMENTS
from judge.server.boundary import Boundary
from judge.service.metrics import Metrics
from judge.service.workspace import Workspace
from judge.settings import load_settings
from tests.support.server import ADMIN_KEY, Server
from tests.support.workspace import JUDGE, RUBRIC

CAP = 2_000 * MB
SCORES, FILE = "/v1/rubrics/replies/grades", "/v1/documents/items?filename="
LENGTH_ONLY = {"name": "short", "checks": [{"type": "length", "max": 100}]}


def cases() -> Iterator[tuple[str, str, Any]]:
    yield "Body of 101 MB", SCORES, bytes(MAX_BODY + MB)
    yield "Chunked body of 101 MB", SCORES, (b" " * MB for _ in range(101))
    yield "Grade of 11 MB", "/v1/grade", grade(11 * MB)
    yield "Item of 5 MB and a byte", "/v1/grade", grade(MAX_FIELD + 1)
    yield "Item of 99 MB in a run", "/v1/runs", run(1, 99 * MB)
    yield "Nested a million deep", "/v1/grade", b"[" * MB
    yield "200,001 rows", SCORES, scores(MAX_ENTRIES + 1)
    yield "33 million empty rows", SCORES, b"[" + b"{}," * 33 * MB + b"{}]"
    yield "200,000 bad rows", SCORES, json.dumps([{"id": 1}] * MAX_ENTRIES).encode()
    yield "2 million faults in a suite run", "/v1/suite-runs", json.dumps({"tests": [{"cases": [{}] * 100_000}] * 10})
    yield "200,000 unknown fields", "/v1/grade", json.dumps(dict.fromkeys(range(MAX_ENTRIES), 0))
    yield "CSV of 20 million rows", f"{FILE}a.csv", b"output\n" + b"x\n" * 20 * MB
    aliases = "".join(f"k{level + 1}: &k{level + 1} [{f'*k{level}, ' * 9}]\n" for level in range(20))
    yield "YAML aliases", "/v1/documents/rubric?filename=a.yaml", f"k0: &k0 x\n{aliases}".encode()
    yield "YAML nesting", "/v1/documents/rubric?filename=a.yaml", b"a: " + b"[" * 100_000
    yield "YAML of 6 MB", "/v1/documents/rubric?filename=a.yaml", b"a: " + b"x" * 6 * MB
    yield "CSV row too long", f"{FILE}a.csv", b'output\n"' + b"x" * (MAX_ROW_CHARACTERS + 1)
    yield "gzip expansion", f"{FILE}a.csv.gz", gzip.compress(b"output\n" + b"x\n" * ALWAYS_UNPACKED)
    yield "xlsx expansion", f"{FILE}a.xlsx", workbook(b" " * (ALWAYS_UNPACKED + 1))
    yield "xlsx elements", f"{FILE}a.xlsx", workbook(b"<c/>" * (MAX_ELEMENTS + 1))
    yield "Item of 1 MB", "/v1/grade", grade(MB)
    yield "Run of 10,000 items of 5 KB", "/v1/runs", run(10_000, 5000)
    yield "Import of 200,000 rows", SCORES, scores(MAX_ENTRIES)
    yield "Import of a second judge's 200,000 rows", SCORES, scores(MAX_ENTRIES, "another")


def grade(size: int) -> bytes:
    return json.dumps({"rubric": LENGTH_ONLY, "output": "x" * size}).encode()


def run(count: int, size: int) -> bytes:
    items = [{"output": f"{number} {'word ' * (size // 5)}", "language": "en"} for number in range(count)]
    return json.dumps({"rubric": "replies", "items": items, "start": False}).encode()


def scores(count: int, judge: str = "other") -> bytes:
    rows = [{"item_id": f"item-{n}", "judge": judge, "criterion": "accuracy", "score": 4} for n in range(count)]
    return json.dumps(rows).encode()


def workbook(sheet: bytes) -> bytes:
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", sheet)
    return data.getvalue()


def usage(process_id: int) -> tuple[float, int]:
    """CPU-seconds so far, and peak memory in MB."""
    ticks = Path(f"/proc/{process_id}/stat").read_text().split()[13:15]
    peak_kb = Path(f"/proc/{process_id}/status").read_text().partition("VmHWM:")[2].split()[0]
    return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK"), int(peak_kb) // 1000


def slowest_grade(http: httpx.Client, other: Future[httpx.Response]) -> float:
    """The longest that a single grade takes until the other request is answered."""
    slowest = 0.0
    while not other.done():
        started = time.monotonic()
        http.post("/v1/grade", json={"rubric": LENGTH_ONLY, "output": str(started)}).raise_for_status()
        slowest = max(slowest, time.monotonic() - started)
        time.sleep(0.2)
    return slowest


async def guards_microseconds(home: Path, count: int = 20_000) -> float:
    """What all guards together cost a 1.5 KB request with the admin key, around a route that does nothing."""

    async def route(scope: Any, receive: Any, send: Any) -> None:
        await send({"type": "http.response.start", "status": 200})

    async def receive() -> dict[str, Any]:
        return {"type": "http.request", "body": body}

    async def send(message: Any) -> None:
        pass

    workspace = Workspace(
        load_settings(home=home, database_url=None, admin_key=ADMIN_KEY, max_requests_per_second=count)
    )
    inner = Admission(BodyLimits(Idempotency(route, workspace)), workspace)
    guarded, body = Boundary(Metering(inner, Metrics(workspace)), workspace.settings), grade(1500)
    headers = [(b"host", b"localhost"), (b"authorization", f"Bearer {ADMIN_KEY}".encode())]
    started = time.process_time()
    for _ in range(count):
        await guarded({"type": "http", "method": "POST", "path": "/v1/grade", "headers": headers}, receive, send)
    spent = time.process_time() - started
    await workspace.aclose()
    return 1e6 * spent / count


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder), JUDGE_MODELS=JUDGE) as server:
        print(f"Guards: {asyncio.run(guards_microseconds(Path(folder, 'guards'))):.0f} CPU-µs a request")
        resource.prlimit(server.process.pid, resource.RLIMIT_DATA, (CAP, CAP))
        server.client().put_rubric(RUBRIC)
        print("| Input | Answer | Server's CPU-s | Wall s | Peak MB so far |\n|---|---|---|---|---|")
        with httpx.Client(base_url=server.url, auth=("", ADMIN_KEY), timeout=900) as http, ThreadPoolExecutor() as pool:
            for name, url, body in cases():
                kind = "application/octet-stream" if "documents" in url else "application/json"
                before, started = usage(server.process.pid)[0], time.monotonic()
                sending = pool.submit(http.post, url, content=body, headers={"Content-Type": kind})
                if name.startswith("Import"):
                    name += f" (a grade meanwhile: {slowest_grade(http, sending):.1f} s)"
                status = sending.result().status_code
                wall, (after, peak) = time.monotonic() - started, usage(server.process.pid)
                print(f"| {name} | {status} | {after - before:.2f} | {wall:.2f} | {peak} |", flush=True)


if __name__ == "__main__":
    main()
