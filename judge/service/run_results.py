"""Commits a run's grades together with its progress and its spending, so that the three never disagree."""

from collections import defaultdict
from typing import NamedTuple

from sqlmodel import Session

from judge.core.errors import Problem
from judge.core.grade import Grade
from judge.store import grades, runs
from judge.store.database import Database
from judge.store.runs import Entry
from judge.store.tables.runs import RunRow


class Result(NamedTuple):
    run_id: str
    entry: Entry
    grade: Grade


def save_results(db: Database, batch: list[Result]) -> list[bool]:
    """For each result, whether its run is to go on."""
    by_run = defaultdict(list)
    for result in batch:
        by_run[result.run_id].append(result)
    goes_on = {}
    for run_id, results in by_run.items():
        with db.write_briefly() as session:
            row = runs.get(session, run_id, lock=True)
            _store(session, row, results)
            _account(row, [result.grade for result in results])
            goes_on[run_id] = row.status == "running"
    return [goes_on[result.run_id] for result in batch]


def price_needed(models: list[str]) -> str:
    return (
        f"A spending cap cannot be kept, because the cost of {', '.join(models)} is unknown. Give the model's "
        "usd_per_million_input and usd_per_million_output in judge.toml, or run without a cap."
    )


def _store(session: Session, row: RunRow, results: list[Result]) -> None:
    # A worker that was taken for dead may bring a result that another has already stored.
    wanted = runs.still_pending(session, row.id, [result.entry.position for result in results])
    new = [*{result.entry.position: result for result in results if result.entry.position in wanted}.values()]
    kept = grades.add(session, [(result.entry.item, result.grade) for result in new])
    settled = [
        entry._replace(state="error" if grade.error else "graded", grade_id=stored.id, reused=stored.id != grade.id)
        for (_, entry, grade), stored in zip(new, kept, strict=True)
    ]
    runs.settle(session, row, settled)


def _account(row: RunRow, graded: list[Grade]) -> None:
    spent = sum(attempt.cost_usd or 0 for grade in graded for attempt in grade.attempts)
    row.spent_usd = round(row.spent_usd + spent, 12)  # Or ten cents would add up to less than a cap of 0.1.
    unpriced = [models for grade in graded if (models := _unpriced_models(grade))]
    row.unpriced += len(unpriced)
    if row.graded + row.errors == row.total:
        row.status, row.reason = "done", None
    elif row.max_usd is not None and unpriced:
        runs.pause(row, Problem(code="unpriced_model", message=price_needed(unpriced[0])))
    elif row.max_usd is not None and row.spent_usd >= row.max_usd:
        runs.pause(row, Problem(code="spending_cap", message=f"It reached its spending cap of ${row.max_usd:g}."))


def _unpriced_models(grade: Grade) -> list[str]:
    """A call that the provider did not answer is taken to be free."""
    answered = (attempt for attempt in grade.attempts if not attempt.error or attempt.input_tokens is not None)
    return sorted({attempt.model for attempt in answered if attempt.cost_usd is None})
