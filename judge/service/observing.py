"""Reads items, grades, reviews and draws together, as the observations that statistics take."""

import random
from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from sqlmodel import Session

from judge.core.grade import Grade
from judge.core.item import Item
from judge.core.observation import Observation
from judge.core.review import Review, counting
from judge.core.round import Draw
from judge.core.rubric import Rubric
from judge.grading.imported import member_grades
from judge.store import grades, items, reviews, rounds
from judge.store.grades import StoredGrade, Tally


def labelled(session: Session, rubric: Rubric, judge: str | None) -> list[Observation]:
    """Every item with a review or a draw."""
    reviewed = reviews.applying(session, rubric)
    draws = {
        number: draw
        for round_ in rounds.of_rubric(session, rubric.name)
        for number, draw in rounds.draws_by_item(session, round_).items()
    }
    return list(observe(session, rubric, [*(reviewed.keys() | draws.keys())], judge, reviewed, draws).values())


def observe(
    session: Session,
    rubric: Rubric,
    numbers: Sequence[int],
    judge: str | None,
    reviewed: Mapping[int, list[Review]] | None = None,
    draws: Mapping[int, Draw] | None = None,
) -> dict[int, Observation]:
    """By item number, in an order that does not depend on arrival. With no `judge`, each item's latest answer."""
    standing = grades.current(session, numbers, rubric.version)
    stored_items = sorted(items.numbered(session, numbers).values(), key=lambda each: (each.item_id, each.content_hash))
    return {
        stored.number: Observation(
            item=stored.facts,
            content_hash=stored.content_hash,
            grade=_grade_by(judge, standing.get(stored.number, [])),
            reviews=counting((reviewed or {}).get(stored.number, [])),
            draw=(draws or {}).get(stored.number),
        )
        for stored in stored_items
    }


def _numbers_of(session: Session, rubric: str, names: Collection[tuple[str, str]]) -> dict[tuple[str, str], int]:
    """The item numbers that go with pairs of an id and a content hash."""
    stored = (each for found in items.named(session, rubric, {name[0] for name in names}).values() for each in found)
    return {name: each.number for each in stored if (name := (each.item_id, each.content_hash)) in names}


def still_stored(session: Session, rubric: str, given: Sequence[Grade]) -> list[tuple[int, Grade]]:
    """Each grade with its item's number. A reason may quote its item, so one that was erased meanwhile gets none."""
    by_name = {(grade.item_id, grade.content_hash or ""): grade for grade in given}
    numbers = _numbers_of(session, rubric, by_name)
    kept = items.with_text(session, numbers.values())
    return [(number, by_name[name]) for name, number in numbers.items() if number in kept]


def texts_of(session: Session, rubric: str, observations: Sequence[Observation]) -> dict[str, Item]:
    """By content hash. Those whose text was erased or never given are left out."""
    numbers = _numbers_of(session, rubric, {(seen.item.item_id or "", seen.content_hash) for seen in observations})
    texts = items.with_text(session, numbers.values())
    return {content_hash: texts[number] for (_, content_hash), number in numbers.items() if number in texts}


def at_most(limit: int, numbers: Sequence[int], seed: int = 0) -> Sequence[int]:
    """All of them, or a simple random sample."""
    return random.Random(seed).sample(numbers, limit) if len(numbers) > limit else numbers


def judges_by_grades(tallies: Sequence[Tally]) -> dict[str, int]:
    """The judges that have answered, busiest first."""
    counts: Counter[str] = Counter()
    for tally in tallies:
        if not tally.superseded and tally.status != "error" and tally.judge != "checks":
            counts[tally.judge] += tally.grades
    return dict(counts.most_common())


def _grade_by(judge: str | None, standing: Sequence[StoredGrade]) -> Grade | None:
    newest_first = [each.grade for each in reversed(standing)]
    if judge is None:
        return next(iter(newest_first), None)
    own = (grade for grade in newest_first if grade.judge == judge)
    in_panels = (member for grade in newest_first if (member := member_grades(grade).get(judge)))
    failures = (grade for grade in newest_first if grade.error)
    return next(own, None) or next(in_panels, None) or next(failures, None)
