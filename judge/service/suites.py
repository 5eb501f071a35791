"""Keeping suite runs, and finding the failures that should become cases."""

from judge.core.errors import NotFound
from judge.core.page import Page
from judge.core.queries import GradeDetail
from judge.core.suite_run import History, PastRun, SuiteRun
from judge.service.browsing import presented
from judge.service.rubrics import served
from judge.service.workspace import Workspace
from judge.store import grades, items, queue, reviews, suites
lazy from judge.suites.history import history


def store_run(workspace: Workspace, run: SuiteRun) -> PastRun:
    with workspace.db.write() as session:
        suites.add(session, run.without_text())
    return get_run(workspace, run.id).in_brief()


def get_run(workspace: Workspace, run_id: str) -> SuiteRun:
    with workspace.db.read() as session:
        if run := suites.find(session, run_id):
            return run
    raise NotFound(f"There is no suite run {run_id!r}.", code="unknown_run")


def suite_history(workspace: Workspace, suite: str, limit: int) -> History:
    with workspace.db.read() as session:
        runs = suites.latest(session, suite, limit)
    if not runs:
        raise NotFound(f"The suite {suite!r} has no stored run. Use the `name` in its file.", code="unknown_suite")
    return history(suite, runs)


def failures(workspace: Workspace, name: str, after: int | None, limit: int) -> Page[GradeDetail]:
    """Of `limit` grades, newest first, those that fail or wait for a person. A suite's own are left out."""
    rubric = served(workspace, name).rubric
    with workspace.db.read() as session:
        stored = grades.page(session, name, after=after, limit=limit, newest_first=True)
        flagged = set(queue.flagged_items(session, name))
    shown = zip(stored, presented(workspace, stored), strict=True)
    bad = [
        (row, grade)
        for row, grade in shown
        if grade.passed is False
        or grade.status == "needs_review"
        or (row.item in flagged and grade.decided_by != "person")
    ]
    numbers = {row.item for row, _ in bad}
    with workspace.db.read() as session:
        standing, texts = grades.current(session, numbers), items.with_text(session, numbers)
        reviewed = reviews.applying(session, rubric, numbers)
    details = [
        GradeDetail(grade=grade, item=item, reviews=reviewed.get(row.item, []))
        for row, grade in bad
        if (item := texts.get(row.item))
        and not (item.source == "eval" and any(tag.startswith("suite:") for tag in item.tags))
        and not any(other.number > row.number and not other.grade.error for other in standing.get(row.item, []))
    ]
    return Page[GradeDetail](data=details, next_cursor=str(stored[-1].number) if len(stored) == limit else None)
