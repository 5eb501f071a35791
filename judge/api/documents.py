from typing import Annotated, Literal

from fastapi import APIRouter, Body, Depends, Query, Request
from fastapi.responses import HTMLResponse, PlainTextResponse, Response

from judge.api.parameters import Caller, Cursor, Here, Limit, Owner, RubricName, page_of
from judge.core.base import Name
from judge.core.document import ItemsRead, Judges
from judge.core.errors import BadInput
from judge.core.grade import Grade, ImportedScore
from judge.core.item import Item
from judge.core.page import Page
from judge.core.review import NewReview
from judge.core.rubric import Rubric
from judge.files.source import Upload
from judge.service import documents, drafts, reporting

router = APIRouter(tags=["Documents"])
_TAKES_A_FILE = {"requestBody": {"content": {"application/octet-stream": {"schema": {"type": "string"}}}}}


async def _file(
    request: Request, filename: Annotated[Name, Query(description="Its ending tells the format.")]
) -> Upload:
    return Upload(filename, await request.body())


async def _mapping(column: Annotated[list[str] | None, Query(description="FIELD=COLUMN")] = None) -> dict[str, str]:
    if not all("=" in each for each in column or []):
        raise BadInput("Write each column as FIELD=COLUMN, for example output=Answer.")
    return {field.strip(): heading for field, _, heading in (each.partition("=") for each in column or [])}


File = Annotated[Upload, Depends(_file)]
Columns = Annotated[dict[str, str], Depends(_mapping)]


@router.get("/judges")
def list_judges(workspace: Here, _: Caller) -> Judges:
    """The models that the operator has configured."""
    return drafts.judges(workspace)


@router.get("/starters")
def list_starters(_: Caller, limit: Limit = 100, cursor: Cursor = None) -> Page[Rubric]:
    """The rubrics that ship with the product."""
    return page_of(documents.starters(), cursor, limit)


@router.post("/drafts/grade")
async def try_draft(workspace: Here, _: Owner, rubric: Rubric, item: Item) -> Grade:
    """Try a rubric on an item. The rubric is not activated, and neither item nor grade is stored."""
    return await drafts.try_draft(workspace, rubric, item)


@router.post("/documents/rubric", openapi_extra=_TAKES_A_FILE)
def read_rubric(_: Caller, file: File) -> Rubric:
    """YAML to JSON. A refusal names the line."""
    return documents.read_rubric(file)


@router.post("/documents/yaml", response_class=PlainTextResponse)
def rubric_yaml(_: Caller, rubric: Rubric) -> str:
    """A rubric as YAML."""
    return documents.rubric_yaml(rubric)


@router.post("/documents/difference", response_class=PlainTextResponse)
def rubric_difference(_: Caller, before: Annotated[Rubric, Body()], after: Annotated[Rubric, Body()]) -> str:
    """Two rubrics as a unified diff."""
    return documents.rubric_difference(before, after)


@router.post("/documents/items", openapi_extra=_TAKES_A_FILE)
def read_items(_: Caller, file: File, columns: Columns) -> ItemsRead:
    """CSV, xlsx, JSON or JSON Lines to the items of a run."""
    return documents.read_items(file, columns)


@router.post("/rubrics/{name}/documents/scores", openapi_extra=_TAKES_A_FILE)
def read_scores(
    workspace: Here,
    _: Caller,
    name: RubricName,
    file: File,
    columns: Columns,
    judge: Name | None = None,
    skip_other_criteria: bool = False,
) -> list[ImportedScore]:
    """A file of judge scores to the list that importing takes."""
    return documents.read_scores(workspace, name, file, columns, judge, skip_other_criteria)


@router.post("/rubrics/{name}/documents/reviews", openapi_extra=_TAKES_A_FILE)
def read_reviews(
    workspace: Here,
    _: Owner,
    name: RubricName,
    file: File,
    columns: Columns,
    reviewer: Name | None = None,
    skip_other_criteria: bool = False,
) -> list[NewReview]:
    """A file of labels to the list that adding reviews takes."""
    return documents.read_reviews(workspace, name, file, columns, reviewer, skip_other_criteria)


@router.get("/rubrics/{name}/report-stamp")
def report_stamp(workspace: Here, _: Caller, name: RubricName) -> str:
    """Quick to ask. It changes with the version, calibration, reviews and rounds, but not with every new grade."""
    return documents.report_stamp(workspace, name)


@router.get(
    "/rubrics/{name}/report.{form}", response_class=HTMLResponse, responses={200: {"content": {"text/markdown": {}}}}
)
def report_document(
    workspace: Here,
    _: Caller,
    name: RubricName,
    form: Literal["html", "md"],
    round_id: Annotated[Name | None, Query(alias="round")] = None,
    judge: Name | None = None,
) -> Response:
    """The report as one self-contained HTML page, or as Markdown."""
    text = documents.render_report(reporting.report(workspace, name, round_id, judge), form)
    return Response(text, media_type="text/html" if form == "html" else "text/markdown")
