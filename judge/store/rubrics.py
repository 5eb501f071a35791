"""Rubrics and their versions."""

from collections.abc import Collection

from sqlalchemy import bindparam
from sqlmodel import Session, col, select, update

from judge.core.base import now
from judge.core.rubric import Rubric, RubricVersion
from judge.store.database import insert_new
from judge.store.tables.rubrics import RubricRow, VersionRow

_HEADS = select(RubricRow.name, RubricRow.version, RubricRow.revision).where(
    col(RubricRow.name).in_(bindparam("names"))
)


def add_version(session: Session, rubric: Rubric) -> None:
    """Keep a version. It becomes the active one only if it is the rubric's first."""
    insert_new(session, RubricRow, [{"name": rubric.name, "version": rubric.version, "revision": 0}])
    body = rubric.model_dump_json(exclude_defaults=True)
    insert_new(
        session, VersionRow, [{"rubric": rubric.name, "version": rubric.version, "body": body, "created_at": now()}]
    )


def activate(session: Session, name: str, version: str) -> None:
    session.exec(update(RubricRow).where(col(RubricRow.name) == name).values(version=version))
    mark_changed(session, name)


def mark_changed(session: Session, name: str) -> None:
    session.exec(update(RubricRow).where(col(RubricRow.name) == name).values(revision=RubricRow.revision + 1))


def heads(session: Session, names: Collection[str]) -> dict[str, tuple[str, int]]:
    """Each known rubric's active version and revision."""
    rows = session.connection().execute(_HEADS, {"names": list(names)})
    return {name: (version, revision) for name, version, revision in rows}


def versions(
    session: Session, *, name: str | None = None, version: str | None = None, only_active: bool = False
) -> list[RubricVersion]:
    """By name, then newest first."""
    query = select(VersionRow, RubricRow.version).join(RubricRow)
    if name:
        query = query.where(VersionRow.rubric == name)
    if version:
        query = query.where(VersionRow.version == version)
    if only_active:
        query = query.where(VersionRow.version == RubricRow.version)
    return [
        RubricVersion(
            name=row.rubric,
            version=row.version,
            active=row.version == active,
            created_at=row.created_at,
            rubric=Rubric.model_validate_json(row.body),
        )
        for row, active in session.exec(query.order_by(VersionRow.rubric, col(VersionRow.created_at).desc()))
    ]
