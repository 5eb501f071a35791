"""Issuing, checking and revoking keys."""

import hashlib
import hmac
import secrets
from datetime import timedelta

from judge.core.base import new_id, now
from judge.core.errors import BadInput, NotFound, Unauthorized, Unavailable
from judge.core.key import Change, IssuedKey, Key, NewKey
from judge.language import normalise_language
from judge.service.workspace import Workspace
from judge.settings import Settings
from judge.store import keys

OWNER = Key(id="admin", name="owner", role="owner")
_START_UP_LINK_LASTS = timedelta(hours=12)
_SHORTEST_ADMIN_KEY = 16


async def authenticate(workspace: Workspace, secret: str | None) -> Key:
    if not secret:
        raise Unauthorized("Send a key in the header `Authorization: Bearer KEY`.")
    admin_key = workspace.settings.admin_key
    if admin_key and hmac.compare_digest(secret.encode(), admin_key.get_secret_value().encode()):
        return OWNER
    key = await workspace.find_key(_hash(secret))
    if key is None or not key.works:
        raise Unauthorized("This key is unknown, revoked or expired.")
    return key


async def check_database(workspace: Workspace) -> None:
    """Anyone may ask, so it shares the query for keys and does not pass on what the database said."""
    try:
        await workspace.find_key("")
    except Unavailable as error:
        raise Unavailable("The database is not available.", code=error.problem.code) from None


def issue_key(workspace: Workspace, actor: Key, wanted: NewKey, lasts: timedelta | None = None) -> IssuedKey:
    languages = [normalise_language(language) for language in wanted.languages]
    fields = wanted.model_dump() | {"languages": languages}
    key = Key(id=new_id(), created_at=now(), expires_at=now() + lasts if lasts else None, **fields)
    secret = f"cj_{secrets.token_urlsafe(32)}"
    with workspace.db.write() as session:
        keys.add(session, key, _hash(secret))
        keys.record_change(session, actor.name, f"issued {key.role} key", f"{key.name} {key.id}")
    # After the #, the key reaches no server's or proxy's log.
    return IssuedKey(**key.model_dump(), secret=secret, link=f"{workspace.base_url}/sign-in#{secret}")


def first_admin_key(workspace: Workspace) -> IssuedKey | None:
    """Made once, unless the operator has set one."""
    lasting_owners = [key for key in list_keys(workspace) if key.role == "owner" and not key.expires_at]
    if workspace.settings.admin_key or lasting_owners:
        return None
    return issue_key(workspace, OWNER, NewKey(name=OWNER.name, role="owner"))


def require_strong_admin_key(settings: Settings) -> None:
    if settings.admin_key and len(settings.admin_key.get_secret_value()) < _SHORTEST_ADMIN_KEY:
        raise BadInput(
            f"JUDGE_ADMIN_KEY needs at least {_SHORTEST_ADMIN_KEY} characters on a server that other machines can "
            "reach. Make one with `openssl rand -hex 24`, or leave it unset."
        )


def start_up_link(workspace: Workspace) -> str:
    """Printed at each start, and so short-lived."""
    return issue_key(workspace, OWNER, NewKey(name=OWNER.name, role="owner"), _START_UP_LINK_LASTS).link


def list_keys(workspace: Workspace) -> list[Key]:
    with workspace.db.read() as session:
        return [key for key in keys.every(session) if not key.expired]


def revoke_key(workspace: Workspace, actor: Key, key_id: str) -> Key:
    with workspace.db.write() as session:
        if (key := keys.revoke(session, key_id)) is None:
            raise NotFound(f"There is no key with the id {key_id!r}.", code="unknown_key")
        keys.record_change(session, actor.name, f"revoked {key.role} key", f"{key.name} {key.id}")
    return key


def list_changes(workspace: Workspace) -> list[Change]:
    with workspace.db.read() as session:
        return keys.changes(session)


def _hash(secret: str) -> str:
    # Keys are 256 random bits, so a slow password hash would add nothing.
    return hashlib.sha256(secret.encode()).hexdigest()
