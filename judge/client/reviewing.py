from base64 import b64encode
from collections.abc import Mapping
from typing import Any

from judge.client.calls import Calls, call
from judge.client.http import path
from judge.core.review import Review
from judge.core.reviewing import Flag, ReturnedSheet, ReviewConflict, RoundProgress
from judge.core.scale import Level
from judge.core.task import Answer, Assignment, Reveal, Task, Turn


class ReviewingCalls(Calls):
    @call
    async def assignments(self, *, queues: bool = False) -> list[Assignment]:
        """Your part in each open round and in the last closed one or, with `queues`, in each rubric's queue."""
        return await self.http.everything(path("assignments"), Assignment, queues=queues)

    @call
    async def next_task(self, rubric: str, round_id: str | None = None) -> Turn:
        """Your next item of a round or, without one, of the queue."""
        return await self.http.call("POST", path("rubrics", rubric, "tasks"), Turn, {"round_id": round_id})

    @call
    async def task(self, task_id: str) -> Task:
        return await self.http.call("GET", path("tasks", task_id), Task)

    @call
    async def answer_task(
        self,
        task_id: str,
        answers: Mapping[str, Answer | Mapping[str, Any]],
        *,
        critique: str | None = None,
        seconds: float | None = None,
    ) -> Task:
        """Answer every question, or change your answers."""
        given = {"answers": answers, "critique": critique, "seconds": seconds}
        return await self.http.call("PUT", path("tasks", task_id, "answers"), Task, given)

    @call
    async def postpone_task(self, task_id: str) -> Task:
        return await self.http.call("POST", path("tasks", task_id, "later"), Task)

    @call
    async def reveal(self, rubric: str, round_id: str) -> Reveal:
        """Where the judge differed from you. Your later changes to those items stay out of agreement."""
        return await self.http.call("POST", path("rubrics", rubric, "rounds", round_id, "reveal"), Reveal)

    @call
    async def round_progress(self, rubric: str, round_id: str) -> RoundProgress:
        return await self.http.call("GET", path("rubrics", rubric, "rounds", round_id, "progress"), RoundProgress)

    @call
    async def round_sheet(self, rubric: str, round_id: str) -> bytes:
        """The round as a blind xlsx file."""
        return (await self.http.send("GET", path("rubrics", rubric, "rounds", round_id, "sheet"))).content

    @call
    async def return_sheet(
        self, rubric: str, data: bytes, *, file_name: str = "sheet.xlsx", reviewer: str | None = None
    ) -> ReturnedSheet:
        """Take in a filled spreadsheet, which knows its round. `reviewer` outranks the name written in it."""
        sheet = {"file_name": file_name, "data": b64encode(data).decode(), "reviewer": reviewer}
        return await self.http.call("POST", path("rubrics", rubric, "sheets"), ReturnedSheet, sheet)

    @call
    async def conflicts(self, rubric: str) -> list[ReviewConflict]:
        """Where reviewers differ and nobody has settled it, newest first."""
        return await self.http.everything(path("rubrics", rubric, "conflicts"), ReviewConflict)

    @call
    async def settle(
        self,
        rubric: str,
        item_id: str,
        criterion: str,
        score: Level,
        *,
        content_hash: str | None = None,
        critique: str | None = None,
    ) -> Review:
        """Have the last word. It sets the item's verdict and stays out of agreement."""
        item = {"item_id": item_id, "content_hash": content_hash}
        given = item | {"criterion": criterion, "score": score, "critique": critique}
        return await self.http.call("POST", path("rubrics", rubric, "settlements"), Review, given)

    @call
    async def flag(
        self, rubric: str, item_id: str, *, note: str | None = None, content_hash: str | None = None
    ) -> Flag:
        """Put a graded output in the reviewers' queue. A person's answer becomes its verdict."""
        given = {"item_id": item_id, "content_hash": content_hash, "note": note}
        return await self.http.call("POST", path("rubrics", rubric, "flags"), Flag, given)

    @call
    async def flags(self, rubric: str) -> list[Flag]:
        """Oldest first."""
        return await self.http.everything(path("rubrics", rubric, "flags"), Flag)
