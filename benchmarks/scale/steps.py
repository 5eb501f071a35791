"""What is timed. Each generator yields a title and a step, and goes on once that step has been taken."""

import random
import re
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial

import httpx

from benchmarks.scale.stock import id_of, level_of
from judge.client import Client
from tests.support.browser import launch, settle, sign_in
from tests.support.server import ADMIN_KEY, Server
from tests.support.workspace import RUBRIC

Steps = Iterator[tuple[str, Callable[[], object]]]
NAME = RUBRIC.name
QUERIES = {"quality-difference": "?first=even&second=odd&by=tag", "reviews-needed": "?margin=0.05"}
COMMANDS = (
    "report",
    "calibration list",
    "round list",
    "reviews-needed --margin 0.05",
    "export reviews",
    "jobs",
    "trial list",
    "audit --dry-run",
    "propose --dry-run",
)


def weekly_loop(client: Client, server: Server) -> Steps:
    yield "Draw a round", lambda: client.open_round(NAME)
    round_, chance = client.rounds(NAME)[-1], random.Random(0)
    answers = [
        {"item_id": item_id, "criterion": "accuracy", "score": max(1, level_of(item_id) - chance.choice([0, 1]))}
        for item_id in (draw.item_id for draw in round_.items)
    ]
    yield "Post its reviews", lambda: client.add_reviews(NAME, answers)
    yield "Hand out an item to review", lambda: client.next_task(NAME, round_.id)
    yield "Fit a calibration", lambda: client.calibrate(NAME)
    yield "Report on all labels", lambda: client.report(NAME)
    yield "Report on the round", lambda: client.report(NAME, round=round_.id)
    yield "A page of 100 grades", lambda: client.page_of_grades(NAME)
    yield "The same, newest first", lambda: client.page_of_grades(NAME, newest_first=True)
    yield "The same, failures only", lambda: client.page_of_grades(NAME, passed=False)
    yield "The same, of a judge with none", lambda: client.page_of_grades(NAME, judge="other")
    yield "One item's grades", lambda: client.grades(NAME, item_id=id_of(500))
    yield "Flag an item", lambda: client.flag(NAME, id_of(500))
    yield "Grade one item", lambda: client.grade(NAME, "A new reply.")
    yield "Run 100 items", lambda: client.grade_many(NAME, [{"output": f"Reply {n}."} for n in range(100)])


def routes(client: Client, server: Server) -> Steps:
    """Every GET route whose address can be filled in from this workspace."""
    known = {
        "name": NAME,
        "form": "html",
        "round_id": client.rounds(NAME)[-1].id,
        "run_id": client.runs(NAME)[0].id,
        "grade_id": client.page_of_grades(NAME).data[0].id,
    }
    with httpx.Client(base_url=server.url, headers={"Authorization": f"Bearer {ADMIN_KEY}"}, timeout=600) as http:

        def read(url: str) -> None:
            with http.stream("GET", url) as answer:
                for _ in answer.raise_for_status().iter_raw():
                    pass

        for path, methods in http.get("/v1/openapi.json").json()["paths"].items():
            wanted = set(re.findall(r"{(\w+)}", path))
            if "get" in methods and wanted <= known.keys() and "suite" not in path:
                yield f"`GET {path}`", partial(read, path.format(**known) + QUERIES.get(path.rpartition("/")[2], ""))


def pages(client: Client, server: Server) -> Steps:
    """From the click until the page's script has ended. The overview, which comes first, makes the report."""
    with launch() as browser:
        page = sign_in(browser, f"{server.url}/sign-in#{ADMIN_KEY}")
        links = page.get_by_test_id("stSidebarNav").get_by_role("link")

        def go(title: str) -> None:
            links.filter(has_text=title).first.click()
            page.get_by_role("heading", name=title, level=2).wait_for()
            settle(page)

        go("Add data")
        page.get_by_role("combobox", name="Which rubric").click()
        page.get_by_role("option", name=NAME, exact=True).click()
        settle(page)
        client.add_reviews(
            NAME, [{"item_id": id_of(500), "criterion": "polite", "score": True}]
        )  # Outdates the report.
        for title in ("Overview", "Rubric", "Add data", "Grades", "Rounds", "Disagreements", "Calibration", "Report"):
            yield f"Page: {title}", partial(go, title)
        yield "Page: Improve the judge", partial(go, "Improve the judge")


def commands(client: Client, server: Server) -> Steps:
    """With no JUDGE_URL, so each starts Python and opens the database."""

    def run(words: str) -> None:
        line = [sys.executable, "-m", "judge.cli", *words.split(), "-r", NAME]
        subprocess.run(line, env=server.env, cwd=server.folder, stdout=subprocess.DEVNULL, check=True)

    for words in COMMANDS:
        yield f"`judge {words}`", partial(run, words)
