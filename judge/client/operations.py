from collections.abc import Sequence

from judge.client.calls import Calls, call
from judge.client.http import path
from judge.core.erasure import Erasure


class OperationCalls(Calls):
    @call
    async def erase_items(self, item_ids: Sequence[str], *, rubric: str | None = None) -> Erasure:
        """Erase items' text for good, with the reasons and critiques that may quote it. Scores stay."""
        return await self.http.call("POST", path("erasures"), Erasure, {"item_ids": item_ids, "rubric": rubric})
