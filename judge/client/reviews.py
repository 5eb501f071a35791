from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from judge.client.calls import Calls, call
from judge.client.http import path
from judge.core.page import Added
from judge.core.review import NewReview, Review
from judge.core.round import Round


class ReviewCalls(Calls):
    @call
    async def add_reviews(self, rubric: str, reviews: Sequence[NewReview | Mapping[str, Any]]) -> Added:
        """Append answers, all or nothing."""
        return await self.http.call("POST", path("rubrics", rubric, "reviews"), Added, reviews)

    @call
    async def reviews(self, rubric: str) -> list[Review]:
        """Every answer ever given, oldest first."""
        return await self.http.everything(path("rubrics", rubric, "reviews"), Review)

    @call
    async def confirm_carry_over(self, rubric: str, criterion: str) -> Added:
        """Confirm that reviews given under a criterion's earlier wording still apply."""
        return await self.http.call("POST", path("rubrics", rubric, "carry-overs"), Added, {"criterion": criterion})

    @call
    async def open_round(
        self,
        rubric: str,
        *,
        name: str | None = None,
        size: int = 50,
        seed: int | None = None,
        since: datetime | None = None,
        until: datetime | None = None,
    ) -> Round:
        """Draw a round. `name` defaults to the ISO week, and the same name gives the same round."""
        wanted = {"name": name, "size": size, "seed": seed, "since": since, "until": until}
        return await self.http.call("POST", path("rubrics", rubric, "rounds"), Round, wanted)

    @call
    async def rounds(self, rubric: str) -> list[Round]:
        """Oldest first."""
        return await self.http.everything(path("rubrics", rubric, "rounds"), Round)

    @call
    async def close_round(self, rubric: str, round_id: str) -> Round:
        return await self.http.call("POST", path("rubrics", rubric, "rounds", round_id, "close"), Round)
