"""Who may review what. An item has a seat for one reviewer, or for two; a task or an answer takes one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlmodel import Session

from judge.core.base import now
from judge.core.item import ItemFacts
from judge.core.key import Key
from judge.core.review import Review
from judge.core.round import Round
from judge.core.rubric import Rubric
from judge.store import items, keys, reviewing, reviews, rounds
from judge.store.tables.reviewing import TaskRow

TWICE_EVERY = 5
HELD_FOR = timedelta(minutes=30)
KEPT_FOR_SPECIALISTS = timedelta(days=3)

Team = Mapping[str, Key]
Answered = dict[str, dict[str, Review]]
"""By reviewer, then by criterion."""


@dataclass(frozen=True)
class Slot:
    """An item in a round or in the queue."""

    item: int
    facts: ItemFacts
    has_text: bool
    twice: bool
    waiting_since: datetime
    answered: Answered
    tasks: dict[str, TaskRow]
    revealed_to: set[str]

    def is_open_to(self, reviewer: Key, team: Team) -> bool:
        if not self.has_text or reviewer.name in self.answered or reviewer.name in self.revealed_to:
            return False
        if self.state_for(reviewer) == "held":
            # Even after its hold has lapsed: they may have a critique half written.
            return True
        holders = {name for name, task in self.tasks.items() if task.state == "held" and now() - task.since < HELD_FOR}
        takers = holders | self.answered.keys()
        # Where one reviewer could not judge it, one more may try.
        passed_on = {name for name, answers in self.answered.items() if could_not_judge(answers)}
        if len(takers) >= 1 + self.twice + bool(passed_on):
            return False
        if self._is_meant_for(reviewer, team):
            return True
        # Agreement between groups can be measured only if some items cross between them.
        if not self._is_readable_by(reviewer):
            return False
        if passed_on and not _is_routed(reviewer):
            return True
        return self.twice and all(name not in team or self._is_meant_for(team[name], team) for name in takers)

    def state_for(self, reviewer: Key) -> str | None:
        return task.state if (task := self.tasks.get(reviewer.name)) else None

    def fits(self, reviewer: Key) -> bool:
        return self._is_readable_by(reviewer) and (not reviewer.tags or bool({*reviewer.tags} & {*self.facts.tags}))

    def _is_readable_by(self, reviewer: Key) -> bool:
        return not reviewer.languages or self.facts.language in (None, *reviewer.languages)

    def _is_meant_for(self, reviewer: Key, team: Team) -> bool:
        if _is_routed(reviewer):
            return self.fits(reviewer)
        specialists = (key for key in team.values() if key.tags or (key.languages and self.facts.language))
        return now() - self.waiting_since > KEPT_FOR_SPECIALISTS or not any(map(self.fits, specialists))


def round_slots(session: Session, rubric: Rubric, round_: Round) -> list[Slot]:
    """In review order. That order is random, so every fifth item is a random sample too."""
    return slots(session, rubric, rounds.drawn_items(session, round_.id), round_)


def slots(session: Session, rubric: Rubric, numbers: Sequence[int], round_: Round | None = None) -> list[Slot]:
    """Without a round, as items of the queue, for which any person's answer will do."""
    stored, readable = items.numbered(session, numbers), reviewing.having_text(session, numbers)
    reviewed, tasks = reviews.applying(session, rubric, numbers), reviewing.tasks_on(session, numbers)
    revealed_to: dict[int, set[str]] = {}
    for number, reviewer in reviewing.revealed(session, numbers):
        revealed_to.setdefault(number, set()).add(reviewer)
    pool = round_.id if round_ else reviewing.QUEUE
    found = []
    for position, number in enumerate(numbers):
        facts = stored[number].facts
        given = [each for each in reviewed.get(number, []) if round_ is None or each.round_id == round_.id]
        slot = Slot(
            item=number,
            facts=facts,
            has_text=number in readable,
            twice=round_ is not None and position % TWICE_EVERY == 0,
            waiting_since=round_.opened_at if round_ else facts.occurred_at or now(),
            answered={name: own for name, own in latest(given).items() if own.keys() >= rubric.criteria.keys()},
            tasks={
                task.reviewer: task
                for task in tasks.get(number, [])
                if (task.pool, task.version) == (pool, rubric.version)
            },
            revealed_to=revealed_to.get(number, set()),
        )
        found.append(slot)
    return found


def latest(given: Sequence[Review]) -> Answered:
    """Each person's last answers among one item's reviews."""
    found: Answered = {}
    for review in given:
        if review.by == "human" and not review.settles:
            found.setdefault(review.reviewer, {})[review.criterion] = review
    return found


def could_not_judge(answers: Mapping[str, Review]) -> bool:
    return any(review.skipped in ("cannot_judge", "rubric_unclear") for review in answers.values())


def seconds_spent(answers: Mapping[str, Review]) -> float:
    """Each answer carries the time spent on the whole item."""
    return max((review.seconds or 0 for review in answers.values()), default=0)


def invited(session: Session) -> Team:
    """The reviewers whose links work. Of two links under one name, the newer."""
    return {key.name: key for key in keys.every(session) if key.works and key.role == "reviewer"}


def _is_routed(reviewer: Key) -> bool:
    return bool(reviewer.tags or reviewer.languages)
