from typing import IO, Any

from pydantic_core import from_json

from judge.client.calls import Calls, call
from judge.client.http import path
from judge.core.export import Exported, ExportFormat


class ExportCalls(Calls):
    @call
    async def export(
        self, rubric: str, what: Exported, to: IO[bytes], *, format: ExportFormat = "csv", items: bool = False
    ) -> None:
        """Write an export as it arrives. `items` adds each graded item's text, model, source and tags."""
        await self.http.download(path("rubrics", rubric, "exports", what), to.write, format=format, items=items or None)

    @call
    async def rows(self, rubric: str, what: Exported = "grades", *, items: bool = False) -> list[dict[str, Any]]:
        """Flat rows with equal columns, ready for `pandas.DataFrame`."""
        query = {"format": "rows", "items": items or None}
        response = await self.http.send("GET", path("rubrics", rubric, "exports", what), query=query)
        return [from_json(line) for line in response.content.splitlines()]
