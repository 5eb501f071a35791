"""A 50-item round by keyboard in Chromium, with 100,000 grades stored. Run: python -m benchmarks.review_speed

The grades are made up and imported; no model is called.
"""

import argparse
import os
import shutil
import tempfile
import time
from pathlib import Path
from statistics import median, quantiles
from typing import Any

from tests.support.browser import launch, sign_in
from tests.support.reviewing import next_item, press
from tests.support.server import Server
from tests.support.workspace import RUBRIC

# With min_agreement and no calibration every grade needs a person, which makes the longest possible queue.
STRICT = RUBRIC.changed(min_agreement=0.9)
BATCH, ROUND = 5000, 50
# From the key press that ends an item to the first frame that has the next item's text and an emptied panel.
STOPWATCH = """() => {
  window.waits = [];
  const shown = () => document.querySelector("[data-task]")?.dataset.task;
  const parts = () => [...document.querySelectorAll(".st-key-answer_panel *")];
  const busy = () => parts().some((each) => each.shadowRoot?.querySelector("[aria-busy=true]"));
  window.addEventListener("keydown", (event) => {
    if (event.key !== "y") return;
    const before = shown();
    const look = () => {
      if (shown() === before || busy()) requestAnimationFrame(look);
      else waits.push(performance.now() - event.timeStamp);
    };
    requestAnimationFrame(look);
  }, true);
}"""


def stock(folder: Path, grades: int) -> None:
    folder.mkdir(parents=True)
    with Server(folder) as server, server.client() as owner:
        owner.put_rubric(STRICT)
        for start in range(0, grades, BATCH):
            rows = []
            for number in range(start, min(start + BATCH, grades)):
                item = {"item_id": str(number), "judge": "made-up", "language": "en"}
                text = {"input": f"Question {number}? " * 10, "output": f"This is answer {number}. " * 30}
                rows.append(item | text | {"criterion": "accuracy", "score": 1 + number % 5})
                rows.append(item | text | {"criterion": "polite", "score": number % 3 > 0})
            owner.import_scores(STRICT.name, rows)


def cpu_seconds(server: Server, page: Any) -> tuple[float, float]:
    """Used so far by the server and by the browser. Unlike waiting, it changes little with the machine's load."""
    ticks = Path(f"/proc/{server.process.pid}/stat").read_text().split()[13:15]
    processes = page.context.browser.new_browser_cdp_session().send("SystemInfo.getProcessInfo")["processInfo"]
    return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK"), sum(process["cpuTime"] for process in processes)


def review(server: Server, page: Any, count: int, title: str) -> None:
    next_item(page)
    before = cpu_seconds(server, page)
    page.evaluate(STOPWATCH)
    for done in range(1, count + 1):
        next_item(page)
        press(page, "4", "y")
        page.wait_for_function("(done) => waits.length >= done", arg=done)
    waits = page.evaluate("waits")
    figures = f"median {median(waits):.0f} ms, 90th percentile {quantiles(waits, n=10)[-1]:.0f} ms"
    print(f"{title}, {count} items: {figures}; load average {os.getloadavg()[0]:.1f}")
    used = [1000 * (end - start) / count for start, end in zip(before, cpu_seconds(server, page), strict=True)]
    print(f"  CPU for each item: server {used[0]:.0f} ms, browser {used[1]:.0f} ms", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--grades", type=int, default=100_000)
    parser.add_argument("--keep", type=Path, help="A folder in which the stored grades are kept for the next run.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        stocked = options.keep or Path(scratch, "stocked")
        if not stocked.exists():
            stock(stocked, options.grades)
        with Server(shutil.copytree(stocked, Path(scratch, "run"))) as server, launch() as browser:
            owner = server.client()
            round_ = owner.open_round(STRICT.name, size=ROUND, seed=1)
            print(f"{round_.population:,} grades stored")
            page = sign_in(browser, owner.issue_key("Reviewer", "reviewer").link)
            review(server, page, ROUND, "Round")
            page.get_by_text("You have finished").wait_for()
            print(f"Reviewed, by the server's count: {owner.round_progress(STRICT.name, round_.id).reviewed}")
            started = time.perf_counter()
            owner.assignments(queues=True)
            print(f"First look at the queue: {1000 * (time.perf_counter() - started):.0f} ms")
            page.goto(f"{server.url}/queue")
            review(server, page, 20, "Queue")


if __name__ == "__main__":
    main()
