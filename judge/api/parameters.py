"""What routes ask for: the workspace, a caller with a role, a rubric's name, a page."""

from typing import Annotated, Any, TypeVar

from fastapi import Depends, Path, Query, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from judge.core.base import Name, Slug
from judge.core.errors import Forbidden
from judge.core.key import Key, Role
from judge.core.page import MAX_PAGE, Page
from judge.service.access import authenticate
from judge.service.workspace import Workspace

T = TypeVar("T")
_bearer = HTTPBearer(auto_error=False)


async def _workspace(request: Request) -> Workspace:
    workspace: Workspace = request.app.state.workspace
    return workspace


def _key_of(*roles: Role) -> Any:
    async def check(request: Request, sent: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)]) -> Key:
        key = await authenticate(request.app.state.workspace, sent and sent.credentials)
        if key.role not in roles:
            raise Forbidden(f"This needs the key of {' or '.join(roles)}; yours is a {key.role}'s.")
        return key

    return Depends(check)


Here = Annotated[Workspace, Depends(_workspace)]
Owner = Annotated[Key, _key_of("owner")]
Caller = Annotated[Key, _key_of("owner", "caller")]
Reviewer = Annotated[Key, _key_of("owner", "reviewer")]
Anyone = Annotated[Key, _key_of("owner", "caller", "reviewer")]

RubricName = Annotated[Slug, Path(examples=["support-reply"])]
Id = Annotated[Name, Path()]
Limit = Annotated[int, Query(ge=1, le=MAX_PAGE)]
Cursor = Annotated[int | None, Query(ge=0, lt=2**63, description="The `next_cursor` of the page before.")]


def page_of(everything: list[T], cursor: int | None, limit: int) -> Page[T]:
    """For lists that stay short enough to read whole."""
    end = (cursor or 0) + limit
    return Page(data=everything[cursor or 0 : end], next_cursor=str(end) if end < len(everything) else None)
