from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Discriminator, Field, Tag

from judge.api.parameters import Caller, Here, Id, Rows, RubricName
from judge.core.base import Slug
from judge.core.grade import Grade, GradeOptions, ImportedScore
from judge.core.item import Item
from judge.core.page import MAX_PAGE, Added, Page
from judge.core.queries import GradeDetail, GradeFilter
from judge.core.rubric import Rubric
from judge.service import browsing, grading, importing

router = APIRouter(tags=["Grades"])

NamedOrInline = Annotated[
    Annotated[Slug, Tag("name")] | Annotated[Rubric, Tag("inline")],
    Discriminator(lambda rubric: "name" if isinstance(rubric, str) else "inline"),
]


class GradeRequest(GradeOptions, Item):
    rubric: NamedOrInline
    """A rubric's name, or a whole rubric, which is kept as a version without displacing the active one."""


class GradeQuery(GradeFilter):
    limit: int = Field(100, ge=1, le=MAX_PAGE)
    cursor: int | None = Field(None, ge=0, lt=2**63)


@router.post("/grade")
async def grade(workspace: Here, _: Caller, request: GradeRequest) -> Grade:
    """Grade one item. A judge that fails gives a grade with `status: error`, not an HTTP error."""
    item = Item.model_construct(**{field: getattr(request, field) for field in Item.model_fields})
    options = GradeOptions.model_construct(**{field: getattr(request, field) for field in GradeOptions.model_fields})
    return await grading.grade(workspace, request.rubric, item, options)


@router.get("/grades/{grade_id}")
def get_grade(workspace: Here, _: Caller, grade_id: Id) -> GradeDetail:
    """A grade with its item and reviews."""
    return browsing.get_grade(workspace, grade_id)


@router.get("/rubrics/{name}/grades")
def list_grades(workspace: Here, _: Caller, name: RubricName, query: Annotated[GradeQuery, Query()]) -> Page[Grade]:
    """The grades that stand, with the active calibration applied. A filtered page may be short without being last."""
    return browsing.list_grades(workspace, name, query, query.cursor, query.limit)


@router.post("/rubrics/{name}/grades")
def import_scores(workspace: Here, _: Caller, name: RubricName, scores: Rows[ImportedScore]) -> Added:
    """Import scores from judges that ran elsewhere, all or nothing. Several judges on one item form a panel."""
    return importing.import_scores(workspace, name, scores)
