from typing import Annotated

from fastapi import APIRouter, Body, Response
from pydantic import Base64Bytes, Field

from judge.api.parameters import Caller, Cursor, Here, Id, Limit, Owner, Reviewer, RubricName, page_of
from judge.core.base import Given, Name
from judge.core.page import Page
from judge.core.review import Review
from judge.core.reviewing import Flag, NewFlag, ReturnedSheet, ReviewConflict, RoundProgress, Settlement
from judge.core.task import Answers, Assignment, Reveal, Task, Turn
from judge.files.source import Upload
from judge.service.reviewing import conflicts, progress, queue, reveal, sheets, tasks

router = APIRouter(tags=["Reviewing"])
_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


class FilledSheet(Given):
    file_name: Name = "sheet.xlsx"
    data: Base64Bytes = Field(repr=False)
    reviewer: Name | None = None
    """Outranks the name written in the sheet."""


@router.get("/assignments")
def list_assignments(
    workspace: Here, reviewer: Reviewer, queues: bool = False, limit: Limit = 100, cursor: Cursor = None
) -> Page[Assignment]:
    """Your part in each open round and in the last closed one or, with `queues`, in each rubric's queue."""
    return page_of(tasks.assignments(workspace, reviewer, queues=queues), cursor, limit)


@router.post("/rubrics/{name}/tasks")
def next_task(
    workspace: Here, reviewer: Reviewer, name: RubricName, round_id: Annotated[Name | None, Body(embed=True)] = None
) -> Turn:
    """Your next item of a round or, without one, of the queue. It is held for you, and asking again gives the same."""
    return tasks.next_task(workspace, reviewer, name, round_id)


@router.get("/tasks/{task_id}")
def get_task(workspace: Here, reviewer: Reviewer, task_id: Id) -> Task:
    """An item that you were handed, with your answers."""
    return tasks.get_task(workspace, reviewer, task_id)


@router.put("/tasks/{task_id}/answers")
def answer_task(workspace: Here, reviewer: Reviewer, task_id: Id, given: Answers) -> Task:
    """Answer every question, or change your answers."""
    return tasks.answer_task(workspace, reviewer, task_id, given)


@router.post("/tasks/{task_id}/later")
def postpone_task(workspace: Here, reviewer: Reviewer, task_id: Id) -> Task:
    """Put an item off until your others are done."""
    return tasks.postpone_task(workspace, reviewer, task_id)


@router.post("/rubrics/{name}/rounds/{round_id}/reveal")
def reveal_round(workspace: Here, reviewer: Reviewer, name: RubricName, round_id: Id) -> Reveal:
    """See where the judge differed from you. Your later changes stay out of agreement. 409 until you have finished."""
    return reveal.reveal(workspace, reviewer, name, round_id)


@router.get("/rubrics/{name}/rounds/{round_id}/progress")
def round_progress(workspace: Here, _: Owner, name: RubricName, round_id: Id) -> RoundProgress:
    """Who has answered how much, and how long it takes."""
    return progress.round_progress(workspace, name, round_id)


@router.get(
    "/rubrics/{name}/rounds/{round_id}/sheet", response_class=Response, responses={200: {"content": {_XLSX: {}}}}
)
def round_sheet(workspace: Here, _: Owner, name: RubricName, round_id: Id) -> Response:
    """The round as a blind spreadsheet."""
    return Response(sheets.round_sheet(workspace, name, round_id), media_type=_XLSX)


@router.post("/rubrics/{name}/sheets")
def return_sheet(workspace: Here, owner: Owner, name: RubricName, sheet: FilledSheet) -> ReturnedSheet:
    """Take in the answers of a filled spreadsheet, all or nothing."""
    return sheets.return_sheet(workspace, owner, name, Upload(sheet.file_name, sheet.data), sheet.reviewer)


@router.get("/rubrics/{name}/conflicts")
def list_conflicts(
    workspace: Here, _: Owner, name: RubricName, limit: Limit = 100, cursor: Cursor = None
) -> Page[ReviewConflict]:
    """Where reviewers differ and nobody has settled it, newest first."""
    return conflicts.list_conflicts(workspace, name, cursor, limit)


@router.post("/rubrics/{name}/settlements")
def settle(workspace: Here, owner: Owner, name: RubricName, given: Settlement) -> Review:
    """Have the last word on one criterion of an item. It sets the verdict and stays out of agreement."""
    return conflicts.settle(workspace, owner, name, given)


@router.post("/rubrics/{name}/flags")
def flag(workspace: Here, actor: Caller, name: RubricName, given: NewFlag) -> Flag:
    """Put a graded output in the queue, after a user's downvote, say. A person's answer becomes its verdict."""
    return queue.flag(workspace, actor, name, given)


@router.get("/rubrics/{name}/flags")
def list_flags(workspace: Here, _: Caller, name: RubricName, limit: Limit = 100, cursor: Cursor = None) -> Page[Flag]:
    """Oldest first."""
    return queue.list_flags(workspace, name, cursor, limit)
