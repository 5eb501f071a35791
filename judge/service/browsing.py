"""Reading stored grades and items."""

from collections import defaultdict
from collections.abc import Sequence

from judge.core.errors import NotFound
from judge.core.grade import Grade
from judge.core.page import Page
from judge.core.queries import GradeDetail, GradeFilter
from judge.service.presenting import present
from judge.service.rubrics import served
from judge.service.workspace import Workspace
from judge.store import grades, items, reviews
from judge.store.grades import StoredGrade

# A verdict depends on today's calibration, so filters on it apply after reading. This bounds one request's work.
_MOST_SCANNED = 5000


def list_grades(workspace: Workspace, rubric: str, wanted: GradeFilter, after: int | None, limit: int) -> Page[Grade]:
    served(workspace, rubric, wanted.rubric_version)
    found: list[Grade] = []
    step = limit + 1 if wanted.status is None and wanted.passed is None else max(limit + 1, 500)
    for _ in range(0, _MOST_SCANNED, step):
        with workspace.db.read() as session:
            stored = grades.page(
                session,
                rubric,
                after=after,
                limit=step,
                newest_first=wanted.newest_first,
                version=wanted.rubric_version,
                judge=wanted.judge,
                item_id=wanted.item_id,
            )
        for row, grade in zip(stored, presented(workspace, stored), strict=True):
            if len(found) == limit:
                return Page[Grade](data=found, next_cursor=str(after))
            after = row.number
            if wanted.status in (None, grade.status) and wanted.passed in (None, grade.passed):
                found.append(grade)
        if len(stored) < step:
            return Page[Grade](data=found)
    return Page[Grade](data=found, next_cursor=str(after))


def get_grade(workspace: Workspace, grade_id: str) -> GradeDetail:
    with workspace.db.read() as session:
        stored = grades.by_id(session, [grade_id]).get(grade_id)
    if stored is None:
        raise NotFound(f"There is no grade {grade_id!r}.", code="unknown_grade")
    rubric = served(workspace, stored.grade.rubric, stored.grade.rubric_version).rubric
    with workspace.db.read() as session:
        item = items.with_text(session, [stored.item]).get(stored.item)
        its_reviews = reviews.applying(session, rubric, [stored.item]).get(stored.item, [])
    return GradeDetail(grade=presented(workspace, [stored])[0], item=item, reviews=its_reviews)


def presented(workspace: Workspace, stored: Sequence[StoredGrade]) -> list[Grade]:
    """Stored grades as callers see them, each under its own rubric version."""
    by_version = defaultdict(list)
    for each in stored:
        by_version[each.grade.rubric, each.grade.rubric_version].append(each)
    shown: dict[str, Grade] = {}
    for (name, version), alike in by_version.items():
        in_force = served(workspace, name, version)
        with workspace.db.read() as session:
            reviewed = reviews.applying(session, in_force.rubric, {each.item for each in alike})
        graded = [(each.grade, reviewed.get(each.item, [])) for each in alike]
        shown |= {grade.id: grade for grade in present(in_force, graded)}
    return [shown[each.grade.id] for each in stored]
