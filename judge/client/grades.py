from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, TypedDict, Unpack

from judge.client.calls import Calls, call
from judge.client.http import path
from judge.core.grade import Grade, ImportedScore, Status
from judge.core.item import Content, Item, Source
from judge.core.page import Added, Page
from judge.core.queries import GradeDetail
from judge.core.rubric import Rubric


class OptionFields(TypedDict, total=False):
    """The fields of `GradeOptions`."""

    rubric_version: str | None
    judge: str | None
    also_written_by: Sequence[str]
    calibrated: bool


class GradeFields(OptionFields, total=False):
    """The options, and the fields of `Item`."""

    input: Content
    output_b: Content
    context: Content
    reference: Content
    item_id: str | None
    group: str | None
    model: str | None
    model_b: str | None
    language: str | None
    source: Source
    occurred_at: datetime | None
    tags: Sequence[str] | Mapping[str, str]


class FilterFields(TypedDict, total=False):
    """The fields of `GradeFilter`."""

    item_id: str | None
    judge: str | None
    rubric_version: str | None
    status: Status | None
    passed: bool | None
    newest_first: bool


class GradeCalls(Calls):
    @call
    async def grade(self, rubric: str | Rubric, output: Item | Content, **fields: Unpack[GradeFields]) -> Grade:
        """Grade an output, or a whole `Item`. A judge that fails gives `status == "error"`, not an exception."""
        item = output.model_dump(exclude_defaults=True) if isinstance(output, Item) else {"output": output}
        return await self.http.call("POST", path("grade"), Grade, {"rubric": rubric, **item, **fields})

    @call
    async def grades(self, rubric: str, **wanted: Unpack[FilterFields]) -> list[Grade]:
        """Every grade that stands, with the active calibration applied."""
        return await self.http.everything(path("rubrics", rubric, "grades"), Grade, **wanted)

    @call
    async def page_of_grades(
        self, rubric: str, *, limit: int = 100, cursor: str | None = None, **wanted: Unpack[FilterFields]
    ) -> Page[Grade]:
        url = path("rubrics", rubric, "grades")
        return await self.http.call("GET", url, Page[Grade], limit=limit, cursor=cursor, **wanted)

    @call
    async def grade_detail(self, grade_id: str) -> GradeDetail:
        """A grade with its item and reviews."""
        return await self.http.call("GET", path("grades", grade_id), GradeDetail)

    @call
    async def import_scores(self, rubric: str, scores: Sequence[ImportedScore | Mapping[str, Any]]) -> Added:
        """Import scores from judges that ran elsewhere, all or nothing."""
        rows = [row.model_dump(exclude_defaults=True) if isinstance(row, ImportedScore) else row for row in scores]
        return await self.http.call("POST", path("rubrics", rubric, "grades"), Added, rows)
