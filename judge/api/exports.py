from collections.abc import Iterator
from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.responses import StreamingResponse

from judge.api.parameters import Caller, Here, Owner, RubricName
from judge.core.export import ExportFormat
from judge.service import exporting

_CSV, _JSON_LINES = "text/csv", "application/x-ndjson"
_FILE = {"description": "The file, streamed.", "content": {_CSV: {}, _JSON_LINES: {}}}
Format = Annotated[
    ExportFormat,
    Query(alias="format", description="`jsonl` holds whole values; `rows` holds the CSV's flat rows as JSON Lines."),
]

router = APIRouter(
    prefix="/rubrics/{name}/exports", tags=["Exports"], default_response_class=StreamingResponse, responses={200: _FILE}
)


@router.get("/grades")
def export_grades(
    workspace: Here,
    _: Caller,
    name: RubricName,
    form: Format = "csv",
    items: Annotated[bool, Query(description="Add each item's text, model, source and tags.")] = False,
) -> StreamingResponse:
    """The grades that stand, oldest first, with the active calibration applied."""
    return _download(exporting.export_grades(workspace, name, form, with_items=items), f"{name}-grades", form)


@router.get("/reviews")
def export_reviews(workspace: Here, _: Owner, name: RubricName, form: Format = "csv") -> StreamingResponse:
    """Every answer ever given, oldest first."""
    return _download(exporting.export_reviews(workspace, name, form), f"{name}-reviews", form)


@router.get("/rounds")
def export_rounds(workspace: Here, _: Owner, name: RubricName, form: Format = "csv") -> StreamingResponse:
    """A row for each drawn item, with its chance of being drawn. In `jsonl`, a line for each round."""
    return _download(exporting.export_rounds(workspace, name, form), f"{name}-rounds", form)


def _download(chunks: Iterator[str], stem: str, form: ExportFormat) -> StreamingResponse:
    suffix, media_type = ("csv", _CSV) if form == "csv" else ("jsonl", _JSON_LINES)
    headers = {"Content-Disposition": f'attachment; filename="{stem}.{suffix}"'}
    return StreamingResponse(chunks, headers=headers, media_type=media_type)
