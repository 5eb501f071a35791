"""Importing the scores of judges that ran elsewhere. All or nothing.

Other writers wait while an import is stored, so its grades are drafted beforehand. Only one whose item has changed in
the meantime is worked out again.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from sqlmodel import Session

from judge.core.errors import BadInput
from judge.core.grade import ImportedScore
from judge.core.item import Item, ItemFacts, content_hash
from judge.core.page import Added
from judge.core.rubric import Rubric
from judge.grading.imported import imported_grade
from judge.language import normalise_language
from judge.service.grading import prepare
from judge.service.lookup import the_item
from judge.service.rubrics import served
from judge.service.workspace import Workspace
from judge.store import grades, imports, items
from judge.store.database import chunks
from judge.store.grades import StoredGrade
from judge.store.imports import Draft
from judge.store.items import StoredItem

_FACT_FIELDS = set(ItemFacts.model_fields)
_ITEM_FIELDS = tuple(Item.model_fields)


class _Meant(NamedTuple):
    """A row with an output means exactly that item. A row without one means the item that has its id."""

    item_id: str
    content_hash: str | None


def import_scores(workspace: Workspace, rubric_name: str, scores: Sequence[ImportedScore]) -> Added:
    importing = _Import(served(workspace, rubric_name).rubric, scores, workspace.settings.aliases)
    with workspace.db.read() as session:
        drafts = dict(importing.draft(session))
    with workspace.db.write(lock=rubric_name) as session:
        return Added(rows=len(scores), items=importing.store(session, drafts))


class _Import:
    def __init__(self, rubric: Rubric, scores: Sequence[ImportedScore], aliases: Mapping[str, str]) -> None:
        self._rubric, self._aliases = rubric, aliases
        self._scores: dict[_Meant, list[ImportedScore]] = defaultdict(list)
        whole, bare = {}, defaultdict(list)
        for score in scores:
            item = None if score.output is None else _item(score)
            meant = _Meant(score.item_id, item.content_hash if item else score.content_hash)
            self._scores[meant].append(score)
            if item:
                whole[meant] = item
            else:
                bare[score.item_id].append(score)
        self._whole = {meant: prepare(rubric, item) for meant, item in whole.items()}
        self._bare_ids, self._facts = bare.keys(), cache(lambda item_id: _facts(bare[item_id]))

    def draft(self, session: Session) -> Iterator[tuple[_Meant, Draft]]:
        for some in chunks(list(self._scores)):
            known = items.named(session, self._rubric.name, {meant.item_id for meant in some})
            numbers = [stored.number for namesakes in known.values() for stored in namesakes]
            standing = grades.current(session, numbers, self._rubric.version)
            for meant in some:
                fitting = (
                    each for each in known.get(meant.item_id, []) if meant.content_hash in (None, each.content_hash)
                )
                if stored := next(fitting, None):
                    yield (
                        meant,
                        self._draft([meant], stored.facts, stored.content_hash, standing.get(stored.number, [])),
                    )
                else:
                    facts = self._whole.get(meant) or self._facts(meant.item_id)
                    yield meant, self._draft([meant], facts, meant.content_hash or content_hash(None, facts), [])

    def store(self, session: Session, drafts: Mapping[_Meant, Draft]) -> int:
        """Gives the number of items."""
        by_item, version = self._store_items(session), self._rubric.version
        for some in chunks(sorted(by_item)):
            standing_ids = imports.lock_standing(session, [stored.number for stored in some], version)
            final, outdated = {}, {}
            for stored in some:
                meant, *others = by_item[stored]
                draft = final[stored.number] = drafts[meant]
                if others or (draft.content_hash, draft.standing_ids) != (
                    stored.content_hash,
                    standing_ids[stored.number],
                ):
                    outdated[stored.number] = stored
            standing = grades.current(session, outdated, version)
            for number, stored in outdated.items():
                final[number] = self._draft(
                    by_item[stored], stored.facts, stored.content_hash, standing.get(number, [])
                )
            imports.store(session, final)
        return len(by_item)

    def _draft(self, meant: list[_Meant], facts: ItemFacts, content: str, standing: list[StoredGrade]) -> Draft:
        scores = [score for each in meant for score in self._scores[each]]
        earlier = next((each.grade for each in standing if each.imported), None)
        return imports.draft(imported_grade(self._rubric, facts, content, scores, earlier, self._aliases), standing)

    def _store_items(self, session: Session) -> dict[StoredItem, list[_Meant]]:
        items.put(session, self._rubric.name, list(self._whole.values()))
        known = items.named(session, self._rubric.name, {meant.item_id for meant in self._scores})
        new = {item_id: self._facts(item_id) for item_id in self._bare_ids if item_id not in known}
        items.put_without_text(session, self._rubric.name, new)
        known |= items.named(session, self._rubric.name, new)
        by_item = defaultdict(list)
        for meant in self._scores:
            by_item[the_item(known[meant.item_id], *meant)].append(meant)
        return by_item


def _item(score: ImportedScore) -> Item:
    return Item.model_construct(**{field: getattr(score, field) for field in _ITEM_FIELDS})


def _facts(scores: Sequence[ImportedScore]) -> ItemFacts:
    facts: dict[str, object] = {"tags": []}
    for score in scores:
        if score.model and facts.get("model", score.model) != score.model:
            raise BadInput(f"The id {score.item_id!r} is used for outputs of two models. Give each its own id.")
        facts |= {field: value for field in score.model_fields_set & _FACT_FIELDS if (value := getattr(score, field))}
        if score.language:
            facts["language"] = normalise_language(score.language)
    return ItemFacts.model_validate(facts)
