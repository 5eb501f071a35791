"""A database of simulated grades."""

import json
from datetime import timedelta
from pathlib import Path

from judge.core.base import fingerprint, now
from judge.core.grade import Attempt, CriterionGrade, Grade
from judge.core.verdict import decide
from judge.store import rubrics
from judge.store.database import Database, insert_new
from judge.store.tables.grading import GradeRow, ItemRow, TextRow
from tests.support.workspace import JUDGE, RUBRIC

TEXT = '{"input": "Where is my refund?", "output": "%s"}' % ("It is on its way. " * 80)
BATCH = 20_000


def id_of(number: int) -> str:
    """In no order, like most real ids."""
    return fingerprint(number)


def level_of(item_id: str) -> int:
    return 1 + int(item_id, 16) % 5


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
            name = hashed = id_of(number)
            known = {"item_id": name, "group": name, "language": "en", "tags": ["odd" if number % 2 else "even"]}
            facts = json.dumps(known | {"occurred_at": started.isoformat()})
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
