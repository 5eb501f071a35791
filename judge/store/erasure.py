"""Removes items' text, and all that may quote it, and leaves their scores."""

from collections.abc import Collection, Sequence

from sqlalchemy import ColumnElement
from sqlmodel import Session, col, delete, select, update

from judge.core.erasure import without_critique, without_reasons
from judge.core.grade import Grade
from judge.core.item import ItemText, as_text
from judge.core.review import Review
from judge.store import cache, idempotency, rubrics
from judge.store.database import Database, chunks
from judge.store.items import ERASED
from judge.store.tables.grading import GradeRow, ItemRow, TextRow
from judge.store.tables.reviewing import FlagRow, ReviewRow

TABLES_WITH_TEXT = ("texts", "cache", "grades", "reviews", "flags", "idempotent_answers")
_SHORTEST_QUOTE = 20


def find(session: Session, item_ids: Sequence[str], rubric: str | None) -> list[ItemRow]:
    """The items with these ids, and every other item that has the same text as one of them."""
    within = [col(ItemRow.rubric) == rubric] if rubric else []
    named = [row for some in chunks(item_ids) for row in _items(session, col(ItemRow.item_id).in_(some), *within)]
    hashes = sorted(_text_hashes(named))
    twins = [row for some in chunks(hashes) for row in _items(session, col(ItemRow.text_hash).in_(some))]
    return list({row.number: row for row in [*named, *twins]}.values())


def versions_quoting(session: Session, doomed: Collection[ItemRow]) -> list[str]:
    """Rubric versions into which somebody has copied one of these texts. A version never changes."""
    bodies = (
        body
        for some in chunks(sorted(_text_hashes(doomed)))
        for body in session.exec(select(TextRow.body).where(col(TextRow.hash).in_(some)))
    )
    texts = (as_text(field) for body in bodies for field in vars(ItemText.model_validate_json(body)).values())
    quotes = [text for text in texts if len(text) >= _SHORTEST_QUOTE]
    quoting = []
    for version in rubrics.versions(session):
        wording = "\n".join(_strings(version.rubric.model_dump(exclude_defaults=True)))
        if any(quote in wording for quote in quotes):
            quoting.append(f"{version.name} {version.version}")
    return quoting


def erase(session: Session, doomed: Sequence[ItemRow]) -> None:
    hashes = sorted(_text_hashes(doomed))
    cache.forget(session, hashes)
    for some in chunks(hashes):
        session.exec(delete(TextRow).where(col(TextRow.hash).in_(some)))
    for some_numbers in chunks([row.number for row in doomed]):
        session.exec(update(FlagRow).where(col(FlagRow.item).in_(some_numbers)).values(note=None))
        for grade in session.exec(select(GradeRow).where(col(GradeRow.item).in_(some_numbers))):
            grade.body = without_reasons(Grade.model_validate_json(grade.body)).model_dump_json(exclude_none=True)
        for review in session.exec(select(ReviewRow).where(col(ReviewRow.item).in_(some_numbers))):
            kept = without_critique(Review.model_validate_json(review.body))
            review.body = kept.model_dump_json(exclude_defaults=True)
    for row in doomed:
        row.text_hash = ERASED + (row.text_hash or "").removeprefix(ERASED)
    idempotency.forget_bodies(session)
    # Every process then drops the examples that it holds in memory.
    for name in sorted({row.rubric for row in doomed}):
        rubrics.mark_changed(session, name)


def purge_files(database: Database) -> bool:
    """Rewrite what deleted rows leave behind on disk. False if a long read kept SQLite's log from being emptied."""
    with database.read() as session:
        connection = session.connection(
            execution_options={} if database.is_sqlite else {"isolation_level": "AUTOCOMMIT"}
        )
        if not database.is_sqlite:
            connection.exec_driver_sql(f"VACUUM FULL {', '.join(TABLES_WITH_TEXT)}")
            return True
        # secure_delete misses the copies that moving rows between pages leaves behind.
        connection.exec_driver_sql("VACUUM")
        return not connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar()


def _items(session: Session, *conditions: ColumnElement[bool]) -> Sequence[ItemRow]:
    return session.exec(select(ItemRow).where(*conditions).with_for_update()).all()


def _text_hashes(rows: Collection[ItemRow]) -> set[str]:
    return {text_hash for row in rows if (text_hash := (row.text_hash or "").removeprefix(ERASED))}


def _strings(value: object) -> list[str]:
    if not isinstance(value, dict | list):
        return [str(value)]
    parts = value.values() if isinstance(value, dict) else value
    return [as_text(value), *(text for part in parts for text in _strings(part))]
