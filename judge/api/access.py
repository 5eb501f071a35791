from fastapi import APIRouter

from judge.api.parameters import Anyone, Cursor, Here, Id, Limit, Owner, page_of
from judge.core.key import Change, IssuedKey, Key, NewKey
from judge.core.page import Page
from judge.service import access

router = APIRouter(tags=["Access"])


@router.get("/health")
async def health(workspace: Here) -> dict[str, str]:
    """Needs no key. The answer is 503 while the database cannot be reached."""
    await access.check_database(workspace)
    return {"status": "ok"}


@router.get("/me")
async def me(key: Anyone) -> Key:
    """Whose key this is."""
    return key


@router.post("/keys")
def issue_key(workspace: Here, actor: Owner, wanted: NewKey) -> IssuedKey:
    """Make a key. Its secret and sign-in link are shown this once."""
    return access.issue_key(workspace, actor, wanted)


@router.get("/keys")
def list_keys(workspace: Here, _: Owner, limit: Limit = 100, cursor: Cursor = None) -> Page[Key]:
    """Oldest first."""
    return page_of(access.list_keys(workspace), cursor, limit)


@router.delete("/keys/{key_id}")
def revoke_key(workspace: Here, actor: Owner, key_id: Id) -> Key:
    """Revoke a key, at once and in every process."""
    return access.revoke_key(workspace, actor, key_id)


@router.get("/changes")
def list_changes(workspace: Here, _: Owner, limit: Limit = 100, cursor: Cursor = None) -> Page[Change]:
    """Who changed a rubric, calibration or key, newest first."""
    return page_of(access.list_changes(workspace), cursor, limit)
