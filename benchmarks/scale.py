"""Time routes and commands on a workspace with many stored grades. The scores are simulated.

python -m benchmarks.scale 1000 100000 1000000
"""

import random
import re
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from datetime import timedelta
from pathlib import Path

from judge.client import Client
from judge.core.base import fingerprint, now
from judge.core.grade import Attempt, CriterionGrade, Grade
from judge.core.verdict import decide
from judge.store import rubrics
from judge.store.database import Database, insert_new
from judge.store.tables.grading import GradeRow, ItemRow, TextRow
from tests.support.provider import Provider
from tests.support.server import ADMIN_KEY, Server
from tests.support.workspace import JUDGE, RUBRIC

TEXT = '{"input": "Where is my refund?", "output": "%s"}' % ("It is on its way. " * 80)
BATCH = 20_000


def level_of(item_id: str) -> int:
    return 1 + int(item_id) * 7 % 5


def grade_template(level: int) -> Grade:
    reason = "The reply is supported by the context and leaves nothing out."
    criteria = {
        "accuracy": CriterionGrade(score=level, expected=level, probabilities={str(level): 1}, reason=reason),
        "polite": CriterionGrade(score=True, expected=0.9, probabilities={"true": 0.9, "false": 0.1}, reason=reason),
    }
    attempt = Attempt(model=JUDGE, input_tokens=600, output_tokens=60, latency_ms=900, cost_usd=0.0001)
    names = {"id": "@ID", "item_id": "@ITEM", "content_hash": "@HASH", "rubric_version": RUBRIC.version}
    grade = Grade(**names, rubric=RUBRIC.name, judge=JUDGE, criteria=criteria, attempts=[attempt], language="en")
    return decide(RUBRIC, grade)


def fill(file: Path, count: int) -> None:
    """Straight into the tables, since grading a million items would take an hour."""
    database, started = Database(f"sqlite:///{file}"), now() - timedelta(days=6)
    bodies = {level: grade_template(level).model_dump_json(exclude_none=True) for level in range(1, 6)}
    with database.write() as session:
        rubrics.add_version(session, RUBRIC)
    for first in range(1, count + 1, BATCH):
        texts, items, grades = [], [], []
        for number in range(first, min(first + BATCH, count + 1)):
            name, hashed = str(number), fingerprint(number)
            facts = f'{{"item_id":"{name}","group":"{name}","language":"en","occurred_at":"{started.isoformat()}"}}'
            body = bodies[level_of(name)].replace("@ID", hashed).replace("@ITEM", name).replace("@HASH", hashed)
            texts.append({"hash": hashed, "body": TEXT})
            items.append(
                {"number": number, "rubric": RUBRIC.name, "item_id": name, "content_hash": hashed, "text_hash": hashed}
                | {"source": "production", "occurred_at": started, "facts": facts}
            )
            grades.append(
                {"id": hashed, "item": number, "rubric": RUBRIC.name, "version": RUBRIC.version, "judge": JUDGE}
                | {"status": "graded", "cross_model": "unknown", "cost_usd": 0.0001, "body": body}
            )
        with database.write() as session:
            for table, rows in ((TextRow, texts), (ItemRow, items), (GradeRow, grades)):
                insert_new(session, table, rows)
    database.close()


def steps(client: Client, server: Server) -> dict[str, Callable[[], object]]:
    name, chance = RUBRIC.name, random.Random(0)

    def review() -> None:
        drawn = [draw.item_id for draw in client.rounds(name)[-1].items]
        answers = {item_id: max(1, level_of(item_id) - chance.choice([0, 1])) for item_id in drawn}
        client.add_reviews(name, [{"item_id": key, "criterion": "accuracy", "score": answers[key]} for key in drawn])

    def command(*words: str) -> None:
        line = [sys.executable, "-m", "judge.cli", *words]
        subprocess.run(line, env=server.env, cwd=server.folder, capture_output=True, check=True)

    return {
        "draw a round": lambda: client.open_round(name),
        "post its reviews": review,
        "fit a calibration": lambda: client.calibrate(name),
        "report on all labels": lambda: client.report(name),
        "report on the round": lambda: client.report(name, round=client.rounds(name)[-1].id),
        "a page of 100 grades": lambda: client.page_of_grades(name),
        "the same, newest first": lambda: client.page_of_grades(name, newest_first=True),
        "the same, failures only": lambda: client.page_of_grades(name, passed=False),
        "the same, of a judge with none": lambda: client.page_of_grades(name, judge="other"),
        "one item's grades": lambda: client.grades(name, item_id="500"),
        "grade one item": lambda: client.grade(name, "A new reply."),
        "run 100 items": lambda: client.grade_many(name, [{"output": f"Reply {n}."} for n in range(100)]),
        "`judge report`": lambda: command("report", "-r", name),
        "`judge round list`": lambda: command("round", "list", "-r", name),
    }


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
            for title, step in steps(client, server).items():
                started = time.perf_counter()
                step()
                figures[title] = f"{1000 * (time.perf_counter() - started):,.0f} ms"
            peak_kb = re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{server.process.pid}/status").read_text())[1]
    return figures | {"the server's peak memory": f"{int(peak_kb) // 1024} MB"}


if __name__ == "__main__":
    sizes = [int(size) for size in sys.argv[1:]] or [1000, 100_000, 1_000_000]
    table = defaultdict(list)
    for size in sizes:
        for row, figure in measure(size).items():
            table[row].append(figure)
    print("| Stored grades |", " | ".join(f"{size:,}" for size in sizes), "|\n|---|" + "--:|" * len(sizes))
    for row, figures in table.items():
        print(f"| {row} |", " | ".join(figures), "|")
