"""What routes ask for: the workspace, a caller with a role, a rubric's name, a page."""

from typing import Annotated, TypeVar

from fastapi import Body, Depends, Path, Query, Request
from fastapi.security import HTTPBearer
from pydantic import FailFast

from judge.core.base import Name, Slug
from judge.core.errors import Forbidden
from judge.core.key import Key, Role
from judge.core.page import MAX_IMPORT, MAX_PAGE, Page
from judge.service.workspace import Workspace

T = TypeVar("T")


async def _workspace(request: Request) -> Workspace:
    workspace: Workspace = request.app.state.workspace
    return workspace


class KeyOf(HTTPBearer):
    """The key that `guards.admission` found, if it has one of these roles."""

    def __init__(self, *roles: Role) -> None:
        super().__init__(scheme_name="HTTPBearer")
        self.roles = roles

    async def __call__(self, request: Request) -> Key:  # type: ignore[override]
        key: Key = request.scope["key"]
        if key.role not in self.roles:
            raise Forbidden(f"This needs a key with the role {' or '.join(self.roles)}; yours has {key.role}.")
        return key


Here = Annotated[Workspace, Depends(_workspace)]
Owner = Annotated[Key, Depends(KeyOf("owner"))]
Caller = Annotated[Key, Depends(KeyOf("owner", "caller"))]
Reviewer = Annotated[Key, Depends(KeyOf("owner", "reviewer"))]
Anyone = Annotated[Key, Depends(KeyOf("owner", "caller", "reviewer"))]

RubricName = Annotated[Slug, Path(examples=["support-reply"])]
Id = Annotated[Name, Path()]
Rows = Annotated[list[T], Body(max_length=MAX_IMPORT), FailFast()]
"""Checking stops at the first bad row: describing every fault of a large import would take gigabytes."""
Limit = Annotated[int, Query(ge=1, le=MAX_PAGE)]
Cursor = Annotated[int | None, Query(ge=0, lt=2**63, description="The `next_cursor` of the page before.")]


def page_of[Entry](everything: list[Entry], cursor: int | None, limit: int) -> Page[Entry]:
    """For lists that stay short enough to read whole."""
    end = (cursor or 0) + limit
    return Page(data=everything[cursor or 0 : end], next_cursor=str(end) if end < len(everything) else None)
