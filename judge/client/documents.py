from collections.abc import Sequence
from typing import Literal

from pydantic import TypeAdapter
from pydantic_core import to_json

from judge.client.calls import Calls, call
from judge.client.http import path
from judge.core.document import ItemsRead, Judges
from judge.core.grade import Grade, ImportedScore
from judge.core.item import Item
from judge.core.review import NewReview
from judge.core.rubric import Rubric


class DocumentCalls(Calls):
    """The `read_` calls store nothing. Their `columns` are written FIELD=COLUMN."""

    @call
    async def judges(self) -> Judges:
        return await self.http.call("GET", path("judges"), Judges)

    @call
    async def starters(self) -> list[Rubric]:
        return await self.http.everything(path("starters"), Rubric)

    @call
    async def try_draft(self, rubric: Rubric, item: Item) -> Grade:
        """The rubric is not activated, and neither item nor grade is stored."""
        return await self.http.call("POST", path("drafts", "grade"), Grade, {"rubric": rubric, "item": item})

    @call
    async def read_rubric(self, yaml: str) -> Rubric:
        return await self._read(path("documents", "rubric"), Rubric, "rubric.yaml", yaml.encode())

    @call
    async def rubric_yaml(self, rubric: Rubric) -> str:
        return (await self.http.send("POST", path("documents", "yaml"), to_json(rubric, by_alias=True))).text

    @call
    async def rubric_difference(self, before: Rubric, after: Rubric) -> str:
        """A unified diff."""
        both = to_json({"before": before, "after": after}, by_alias=True)
        return (await self.http.send("POST", path("documents", "difference"), both)).text

    @call
    async def read_items(self, filename: str, data: bytes, *, columns: Sequence[str] = ()) -> ItemsRead:
        return await self._read(path("documents", "items"), ItemsRead, filename, data, column=columns)

    @call
    async def read_scores(
        self,
        rubric: str,
        filename: str,
        data: bytes,
        *,
        columns: Sequence[str] = (),
        judge: str | None = None,
        skip_other_criteria: bool = False,
    ) -> list[ImportedScore]:
        url = path("rubrics", rubric, "documents", "scores")
        query = {"column": columns, "judge": judge, "skip_other_criteria": skip_other_criteria}
        return await self._read(url, list[ImportedScore], filename, data, **query)

    @call
    async def read_reviews(
        self,
        rubric: str,
        filename: str,
        data: bytes,
        *,
        columns: Sequence[str] = (),
        reviewer: str | None = None,
        skip_other_criteria: bool = False,
    ) -> list[NewReview]:
        url = path("rubrics", rubric, "documents", "reviews")
        query = {"column": columns, "reviewer": reviewer, "skip_other_criteria": skip_other_criteria}
        return await self._read(url, list[NewReview], filename, data, **query)

    @call
    async def report_document(
        self, rubric: str, form: Literal["html", "md"], *, round: str | None = None, judge: str | None = None
    ) -> str:
        url = f"{path('rubrics', rubric, 'report')}.{form}"
        return (await self.http.send("GET", url, query={"round": round, "judge": judge})).text

    @call
    async def report_stamp(self, rubric: str) -> str:
        """Changes with the version, calibration, reviews and rounds, but not with every new grade."""
        return await self.http.call("GET", path("rubrics", rubric, "report-stamp"), str)

    async def _read[T](self, url: str, answer: type[T], filename: str, data: bytes, **query: object) -> T:
        query = {"filename": filename, **query}
        response = await self.http.send("POST", url, data, query, content_type="application/octet-stream")
        return TypeAdapter(answer).validate_json(response.content)
