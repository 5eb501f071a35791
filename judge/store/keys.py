"""Keys, stored as hashes, and the record of who changed what."""

from collections.abc import Collection

from sqlalchemy import bindparam
from sqlmodel import Session, col, select

from judge.core.base import now
from judge.core.key import Change, Key
from judge.store.tables.access import ChangeRow, KeyRow

_BY_HASH = select(KeyRow.hash, KeyRow.body).where(col(KeyRow.hash).in_(bindparam("hashes")))


def add(session: Session, key: Key, secret_hash: str) -> None:
    session.add(KeyRow(id=key.id, hash=secret_hash, body=key.model_dump_json()))


def by_hash(session: Session, hashes: Collection[str]) -> dict[str, Key]:
    rows = session.connection().execute(_BY_HASH, {"hashes": list(hashes)})
    return {secret_hash: Key.model_validate_json(body) for secret_hash, body in rows}


def every(session: Session) -> list[Key]:
    keys = [Key.model_validate_json(body) for body in session.exec(select(KeyRow.body))]
    return sorted(keys, key=lambda key: key.created_at or now())


def revoke(session: Session, key_id: str) -> Key | None:
    if (row := session.get(KeyRow, key_id)) is None:
        return None
    key = Key.model_validate_json(row.body)
    key.revoked_at = key.revoked_at or now()
    row.body = key.model_dump_json()
    return key


def record_change(session: Session, actor: str, action: str, subject: str) -> None:
    session.add(ChangeRow(actor=actor, action=action, subject=subject))


def changes(session: Session) -> list[Change]:
    """Newest first."""
    rows = session.exec(select(ChangeRow).order_by(col(ChangeRow.number).desc()))
    return [Change.model_validate(row, from_attributes=True) for row in rows]
