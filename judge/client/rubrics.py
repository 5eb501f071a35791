from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from judge.client.calls import Calls, call
from judge.client.http import path
from judge.core.errors import BadInput, explain
from judge.core.rubric import Rubric, RubricVersion


class RubricCalls(Calls):
    @call
    async def put_rubric(self, rubric: Rubric | Mapping[str, Any]) -> RubricVersion:
        """Make this the active version."""
        try:
            rubric = Rubric.model_validate(rubric)
        except ValidationError as error:
            raise BadInput(explain(error)) from None
        return await self.http.call("PUT", path("rubrics", rubric.name), RubricVersion, rubric)

    @call
    async def rubric(self, name: str, version: str | None = None) -> Rubric:
        """A version, by default the active one."""
        return (await self.http.call("GET", path("rubrics", name), RubricVersion, version=version)).rubric

    @call
    async def rubrics(self) -> list[RubricVersion]:
        """The active version of each rubric."""
        return await self.http.everything(path("rubrics"), RubricVersion)

    @call
    async def versions(self, rubric: str) -> list[RubricVersion]:
        """Newest first."""
        return await self.http.everything(path("rubrics", rubric, "versions"), RubricVersion)
