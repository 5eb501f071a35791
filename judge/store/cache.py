"""Judges' answers, kept by everything that affects them."""

from collections.abc import Sequence

from sqlalchemy import bindparam
from sqlmodel import Session, col, delete, select

from judge.store.database import chunks, insert_new
from judge.store.tables.grading import CacheRow

_BY_KEY = select(CacheRow.key, CacheRow.body).where(col(CacheRow.key).in_(bindparam("keys")))


def get(session: Session, keys: Sequence[str]) -> list[str | None]:
    found: dict[str, str] = {}
    for some in chunks(keys):
        found.update(session.connection().execute(_BY_KEY, {"keys": some}).all())
    return [found.get(key) for key in keys]


def put(session: Session, entries: Sequence[tuple[str, str, str]]) -> None:
    rows = [{"key": key, "body": body, "text_hash": text_hash} for key, body, text_hash in sorted(entries)]
    insert_new(session, CacheRow, rows)


def forget(session: Session, text_hashes: Sequence[str]) -> None:
    for some in chunks(text_hashes):
        session.exec(delete(CacheRow).where(col(CacheRow.text_hash).in_(some)))
