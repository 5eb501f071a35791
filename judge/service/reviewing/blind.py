"""What a reviewer is shown. It is built field by field, so nothing added to an item or a rubric can slip through."""

from sqlmodel import Session

from judge.core.item import Item, ItemText
from judge.core.review import Review
from judge.core.rubric import Rubric
from judge.core.scale import Level, turned
from judge.core.task import Answer, Choice, Question, Task
from judge.service.reviewing.sharing import latest
from judge.store import items, reviewing, reviews
from judge.store.tables.reviewing import TaskRow


def shown_task(session: Session, rubric: Rubric, row: TaskRow) -> Task:
    item = items.with_text(session, [row.item]).get(row.item)
    own = own_answers(session, rubric, row)
    history = reviewing.answered(session, row.rubric, row.pool, row.reviewer)
    earlier = history[: history.index(row.id)] if row.id in history else history
    return Task(
        id=row.id,
        questions=[_question(rubric, name) for name in rubric.criteria],
        item=item and text_of(item, swapped=row.swapped),
        answers={
            name: Answer(
                score=None if review.score is None else turned(review.score, row.swapped), skipped=review.skipped
            )
            for name, review in own.items()
        },
        critique=next((review.critique for review in own.values() if review.critique), None),
        previous=earlier[-1] if earlier else None,
        revealed=(row.item, row.reviewer) in reviewing.revealed(session, [row.item]),
    )


def own_answers(session: Session, rubric: Rubric, row: TaskRow) -> dict[str, Review]:
    """By criterion. A round asks afresh: what they said in the queue, or in an imported file, is no answer to it."""
    given = reviews.applying(session, rubric, [row.item]).get(row.item, [])
    if row.state != "answered" and row.pool != reviewing.QUEUE:
        given = [review for review in given if review.round_id == row.pool]
    return latest(given).get(row.reviewer, {})


def text_of(item: Item, *, swapped: bool = False) -> ItemText:
    first, second = (item.output_b, item.output) if swapped else (item.output, item.output_b)
    return ItemText(input=item.input, output=first, output_b=second, context=item.context, reference=item.reference)


def _question(rubric: Rubric, name: str) -> Question:
    criterion, scale = rubric.criteria[name], rubric.scales[name]
    described: dict[Level, str] = dict([*(criterion.levels or {}).items(), *(criterion.labels or {}).items()])
    levels = scale.levels[::-1] if scale.kind in ("yes_no", "pair") else scale.levels
    return Question(
        criterion=name,
        question=criterion.question,
        kind=scale.kind,
        choices=[Choice(level=level, description=described.get(level)) for level in levels],
        allow_not_applicable=criterion.allow_not_applicable,
    )
