"""Reading runs and their grades."""

from itertools import takewhile

from judge.core.grade import Grade, GradeOptions
from judge.core.page import Page
from judge.core.run import Run
from judge.service.browsing import presented
from judge.service.workspace import Workspace
from judge.store import grades, runs


def get_run(workspace: Workspace, run_id: str) -> Run:
    with workspace.db.read() as session:
        return runs.as_run(runs.get(session, run_id))


def list_runs(workspace: Workspace, rubric: str | None, before: int | None, limit: int) -> Page[Run]:
    with workspace.db.read() as session:
        rows = runs.page(session, rubric, before=before, limit=limit + 1)
    cursor = str(rows[limit - 1].number) if len(rows) > limit else None
    return Page[Run](data=[runs.as_run(row) for row in rows[:limit]], next_cursor=cursor)


def run_grades(workspace: Workspace, run_id: str, start: int, limit: int) -> Page[Grade]:
    """In item order and with no gaps, so the list ends before the first item that has no grade yet."""
    with workspace.db.read() as session:
        row = runs.get(session, run_id)
        running = runs.as_run(row).status == "running"
        start = min(start, row.total)
        entries = runs.entries(session, run_id, start, start + limit)
        # An error that is being retried is not shown until the retry has ended.
        ready = list(takewhile(lambda each: each.grade_id and not (running and each.state == "pending"), entries))
        found = grades.by_id(session, [entry.grade_id for entry in ready if entry.grade_id])
    stored = [found[entry.grade_id] for entry in ready if entry.grade_id]
    calibrated = GradeOptions.model_validate_json(row.options).calibrated
    shown = presented(workspace, stored) if calibrated else [each.grade for each in stored]
    data = [_as_reused(grade) if entry.reused else grade for entry, grade in zip(ready, shown, strict=True)]
    end = start + len(data)
    more = end < row.total and (running or len(data) == limit)
    return Page[Grade](data=data, next_cursor=str(end) if more else None)


def _as_reused(grade: Grade) -> Grade:
    return grade.model_copy(update={"attempts": [], "cost_usd": 0.0, "cached": grade.cached or bool(grade.attempts)})
