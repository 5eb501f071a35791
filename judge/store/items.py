"""Items and their text. Within the store and the service, an item goes by its row number."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Executable, bindparam
from sqlmodel import Session, col, select, update

from judge.core.base import fingerprint, now
from judge.core.item import TEXT_FIELDS, Item, ItemFacts, ItemText, Source, content_hash
from judge.store.database import chunks, insert_new
from judge.store.tables.grading import ItemRow, TextRow

_FACTS = set(ItemFacts.model_fields) - {"source"}
ERASED = "erased:"
"""Put before an erased item's `text_hash`. It stays erased if it is sent again, or was being graded just then."""


class StoredItem(NamedTuple):
    number: int
    item_id: str
    content_hash: str
    text_hash: str | None
    source: Source
    facts_json: str

    @property
    def facts(self) -> ItemFacts:
        facts = ItemFacts.model_validate_json(self.facts_json)
        facts.source = self.source
        return facts


_COLUMNS = [getattr(ItemRow, name) for name in ("number", "item_id", "content_hash", "text_hash", "source", "facts")]
# Statements that every grade needs are built once: building one takes longer than running it.
_NAMED = select(*_COLUMNS).where(ItemRow.rubric == bindparam("rubric"), col(ItemRow.item_id).in_(bindparam("some")))
_NUMBERED = select(*_COLUMNS).where(col(ItemRow.number).in_(bindparam("some")))
_ERASED = _NUMBERED.where(col(ItemRow.text_hash).startswith(ERASED))


def put(session: Session, rubric: str, items: Sequence[Item]) -> list[int]:
    """Store the items that are new, and give every item's number."""
    text_hashes = [item.text_hash for item in items]
    content_hashes = [content_hash(text, item) for text, item in zip(text_hashes, items, strict=True)]
    names = [(item.item_id or content, content) for item, content in zip(items, content_hashes, strict=True)]
    known = named(session, rubric, {item_id for item_id, _ in names})

    numbers: dict[tuple[str, str], int] = {}
    texts: dict[str, str] = {}
    new_rows: dict[tuple[str, str], dict[str, object]] = {}
    for item, name, text_hash in zip(items, names, text_hashes, strict=True):
        namesakes = known.get(name[0], [])
        if same := next((stored for stored in namesakes if stored.content_hash == name[1]), None):
            numbers[name] = same.number
            if item.source == "production" != same.source:
                _update(session, same.number, source="production")
            continue
        texts[text_hash] = item.model_dump_json(include=set(TEXT_FIELDS), exclude_none=True)
        if len(namesakes) == 1 and _awaits_text(namesakes[0], item):
            awaiting = namesakes[0]
            facts = awaiting.facts.model_copy(update=item.model_dump(include=_FACTS, exclude_defaults=True))
            row = _row(rubric, name[0], facts, text_hash, name[1])
            _update(session, awaiting.number, **{key: row[key] for key in ("text_hash", "content_hash", "facts")})
            namesakes[0] = awaiting._replace(content_hash=name[1], text_hash=text_hash)
            numbers[name] = awaiting.number
        else:
            group = item.group or (fingerprint(item.input) if item.input else None)
            new_rows.setdefault(name, _row(rubric, name[0], item, text_hash, name[1], group))

    # Sorted, so that two writers on PostgreSQL take their locks in the same order.
    insert_new(session, TextRow, [{"hash": key, "body": body} for key, body in sorted(texts.items())])
    insert_new(session, ItemRow, [new_rows[name] for name in sorted(new_rows)])
    for namesakes in named(session, rubric, {item_id for item_id, _ in new_rows}).values():
        numbers |= {(stored.item_id, stored.content_hash): stored.number for stored in namesakes}
    return [numbers[name] for name in names]


def put_without_text(session: Session, rubric: str, facts: Mapping[str, ItemFacts]) -> None:
    rows = [_row(rubric, item_id, each, None, content_hash(None, each)) for item_id, each in facts.items()]
    insert_new(session, ItemRow, rows)


def named(session: Session, rubric: str, item_ids: Collection[str]) -> dict[str, list[StoredItem]]:
    """The items under each id: several, where an id was used again with other content."""
    found = defaultdict(list)
    for stored in _among(session, _NAMED, item_ids, rubric=rubric):
        found[stored.item_id].append(stored)
    return dict(found)


def numbered(session: Session, numbers: Collection[int]) -> dict[int, StoredItem]:
    return {stored.number: stored for stored in _among(session, _NUMBERED, numbers)}


def with_text(session: Session, numbers: Collection[int]) -> dict[int, Item]:
    """Whole items. Those whose text was erased or never given are left out."""
    stored_items = numbered(session, numbers).values()
    bodies: dict[str | None, str] = {}
    for some in chunks([stored.text_hash for stored in stored_items if stored.text_hash]):
        bodies.update(session.exec(select(TextRow.hash, TextRow.body).where(col(TextRow.hash).in_(some))).all())
    return {
        stored.number: Item.model_construct(**vars(stored.facts), **vars(ItemText.model_validate_json(body)))
        for stored in stored_items
        if (body := bodies.get(stored.text_hash))
    }


def erased_among(session: Session, numbers: Collection[int]) -> dict[int, str]:
    """Those of these items that have been erased, with the hash that their text had."""
    found = _among(session, _ERASED, numbers)
    return {stored.number: str(stored.text_hash).removeprefix(ERASED) for stored in found}


def text_hashes(session: Session, rubric: str) -> list[str]:
    return list(filter(None, session.exec(select(ItemRow.text_hash).where(ItemRow.rubric == rubric).distinct())))


def main_source(session: Session, rubric: str) -> Source:
    """What rounds and reports speak of: production, unless the rubric has never seen any."""
    query = select(ItemRow.number).where(ItemRow.rubric == rubric, ItemRow.source == "production").limit(1)
    return "eval" if session.exec(query).first() is None else "production"


def numbers_from(session: Session, rubric: str, source: Source) -> list[int]:
    query = select(ItemRow.number).where(ItemRow.rubric == rubric, ItemRow.source == source)
    return sorted(session.connection().execute(query).scalars().all())


def claim_population(
    session: Session, rubric: str, source: Source, round_id: str, since: datetime | None, until: datetime | None
) -> list[int]:
    """Give a round the items that no earlier round had."""
    free = [col(ItemRow.rubric) == rubric, col(ItemRow.source) == source, col(ItemRow.population_of).is_(None)]
    if since:
        free.append(col(ItemRow.occurred_at) >= since)
    if until:
        free.append(col(ItemRow.occurred_at) < until)
    claim = update(ItemRow).where(*free).values(population_of=round_id).returning(col(ItemRow.number))
    return sorted(session.connection().execute(claim).scalars().all())


def _among(session: Session, query: Executable, values: Collection[object], **others: str) -> Iterator[StoredItem]:
    for some in chunks(list(values)):
        yield from map(StoredItem._make, session.connection().execute(query, {"some": some, **others}).all())


def _update(session: Session, number: int, **values: object) -> None:
    session.connection().execute(update(ItemRow).where(col(ItemRow.number) == number).values(**values))


def _awaits_text(stored: StoredItem, item: Item) -> bool:
    """Scores imported without text were about this id, so the first text given for it is theirs."""
    return stored.text_hash is None and stored.facts.model in (None, item.model)


def _row(
    rubric: str, item_id: str, facts: ItemFacts, text_hash: str | None, content: str, group: str | None = None
) -> dict[str, object]:
    occurred_at = facts.occurred_at or now()
    filled = {"item_id": item_id, "group": group or facts.group or text_hash or item_id, "occurred_at": occurred_at}
    return {
        "rubric": rubric,
        "item_id": item_id,
        "content_hash": content,
        "text_hash": text_hash,
        "source": facts.source,
        "occurred_at": occurred_at,
        "facts": facts.model_copy(update=filled).model_dump_json(include=_FACTS, exclude_defaults=True),
    }
