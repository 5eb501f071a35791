from fastapi import APIRouter

from judge.api.parameters import Caller, Cursor, Here, Limit, Owner, RubricName, page_of
from judge.core.base import Name, Slug
from judge.core.errors import BadInput
from judge.core.page import Page
from judge.core.rubric import Rubric, RubricVersion
from judge.service import rubrics

router = APIRouter(tags=["Rubrics"])


class RubricBody(Rubric):
    name: Slug | None = None  # type: ignore[assignment]
    """Taken from the URL if left out."""


@router.put("/rubrics/{name}")
def put_rubric(workspace: Here, actor: Owner, name: RubricName, body: RubricBody) -> RubricVersion:
    """Make this the active version. Content seen before makes no new one, so this also rolls back."""
    if body.name not in (None, name):
        raise BadInput(f"The rubric is named {body.name!r}, but the URL says {name!r}.")
    return rubrics.put_rubric(workspace, actor, body.changed(name=name))


@router.get("/rubrics")
def list_rubrics(workspace: Here, _: Caller, limit: Limit = 100, cursor: Cursor = None) -> Page[RubricVersion]:
    """The active version of each rubric."""
    return page_of(rubrics.active_rubrics(workspace), cursor, limit)


@router.get("/rubrics/{name}")
def get_rubric(workspace: Here, _: Caller, name: RubricName, version: Name | None = None) -> RubricVersion:
    """A version, by default the active one."""
    return rubrics.get_version(workspace, name, version)


@router.get("/rubrics/{name}/versions")
def list_versions(
    workspace: Here, _: Caller, name: RubricName, limit: Limit = 100, cursor: Cursor = None
) -> Page[RubricVersion]:
    """Every version, newest first."""
    return page_of(rubrics.versions_of(workspace, name), cursor, limit)
