"""Importing the scores of judges that ran elsewhere. All or nothing."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from sqlmodel import Session

from judge.core.errors import BadInput
from judge.core.grade import ImportedScore
from judge.core.item import Item, ItemFacts
from judge.core.page import Added
from judge.core.rubric import Rubric
from judge.grading.imported import imported_grade
from judge.language import normalise_language
from judge.service.grading import prepare
from judge.service.lookup import the_item
from judge.service.rubrics import served
from judge.service.workspace import Workspace
from judge.store import grades, items
from judge.store.database import chunks

_FACT_FIELDS = set(ItemFacts.model_fields)


def import_scores(workspace: Workspace, rubric_name: str, scores: Sequence[ImportedScore]) -> Added:
    rubric = served(workspace, rubric_name).rubric
    with workspace.db.write(lock=rubric_name) as session:
        by_item = defaultdict(list)
        for number, score in zip(_item_numbers(session, rubric, scores), scores, strict=True):
            by_item[number].append(score)
        for some in chunks(sorted(by_item)):  # All grades at once would take gigabytes.
            standing, graded = grades.current(session, some, rubric.version), []
            for number, stored in items.numbered(session, some).items():
                earlier = next((each.grade for each in standing.get(number, []) if each.imported), None)
                grade = imported_grade(rubric, stored.facts, by_item[number], earlier, workspace.settings.aliases)
                graded.append((number, grade.model_copy(update={"content_hash": stored.content_hash})))
            grades.add(session, graded, imported=True)
    return Added(rows=len(scores), items=len(by_item))


def _item_numbers(session: Session, rubric: Rubric, scores: Sequence[ImportedScore]) -> list[int]:
    """A row with an output means exactly that item. A row without one means the item that has its id."""
    whole = {at: _item(score) for at, score in enumerate(scores) if score.output is not None}
    names = {at: (item.item_id, item.content_hash) for at, item in whole.items()}
    distinct = {names[at]: item for at, item in whole.items()}
    stored = items.put(session, rubric.name, [prepare(rubric, item) for item in distinct.values()])
    numbers = dict(zip(distinct, stored, strict=True))

    bare = [score for score in scores if score.output is None]
    known = items.named(session, rubric.name, {score.item_id for score in bare})
    items.put_without_text(session, rubric.name, _facts([score for score in bare if score.item_id not in known]))
    known = items.named(session, rubric.name, {score.item_id for score in bare})
    return [
        numbers[names[at]] if at in names else the_item(known[score.item_id], score.item_id, score.content_hash).number
        for at, score in enumerate(scores)
    ]


def _item(score: ImportedScore) -> Item:
    return Item.model_construct(**{field: getattr(score, field) for field in Item.model_fields})


def _facts(scores: Sequence[ImportedScore]) -> Mapping[str, ItemFacts]:
    given: dict[str, dict[str, object]] = defaultdict(dict)
    for score in scores:
        facts = given[score.item_id]
        if score.model and facts.get("model", score.model) != score.model:
            raise BadInput(f"The id {score.item_id!r} is used for outputs of two models. Give each its own id.")
        facts |= {field: value for field in score.model_fields_set & _FACT_FIELDS if (value := getattr(score, field))}
        if score.language:
            facts["language"] = normalise_language(score.language)
    return {item_id: ItemFacts.model_validate(facts) for item_id, facts in given.items()}
