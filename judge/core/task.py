"""Task: one item handed to one reviewer. Until the reveal, these are the only values that a reviewer is sent."""

from typing import Self

from pydantic import Field, model_validator

from judge.core.base import Given, Name, Value
from judge.core.item import ItemText
from judge.core.review import Skip
from judge.core.scale import Kind, Level


class Assignment(Value):
    """One reviewer's part in a round, or in a rubric's queue."""

    rubric: str
    round_id: str | None
    """Null for the queue."""
    name: str
    done: int
    left: int
    """It shrinks as other reviewers take items."""
    more: bool = False
    """The queue is counted only so far. With none `left`, ask again."""
    seconds: float = 0
    """Spent so far."""
    closed: bool = False
    last_task: str | None = None
    """The latest that they answered."""


class Choice(Value):
    level: Level
    description: str | None = None


class Question(Value):
    """A criterion without what is meant for the judge or for the verdict."""

    criterion: str
    question: str
    kind: Kind
    choices: list[Choice]
    allow_not_applicable: bool = False


class Answer(Given):
    score: Level | None = None
    """For a pair, `a` is the output that was shown first."""
    skipped: Skip | None = None

    @model_validator(mode="after")
    def _answers_or_skips(self) -> Self:
        if (self.score is None) == (self.skipped is None):
            raise ValueError("give either a score or a reason in `skipped`")
        return self


class Answers(Given):
    answers: dict[Name, Answer] = Field(max_length=50)
    """One for each question."""
    critique: str | None = Field(None, max_length=20_000)
    seconds: float | None = Field(None, ge=0, le=86_400)
    """How long the item was on screen this time."""


class Task(Value):
    id: str
    """Random, because an item's own id may name the model that wrote it."""
    questions: list[Question]
    item: ItemText | None
    """A pair is in this reviewer's order. Null where the text has been erased since."""
    answers: dict[str, Answer] = {}
    """The reviewer's own, so far."""
    critique: str | None = None
    previous: str | None = None
    """The task that they answered before this one."""
    revealed: bool = False
    """They have been shown the judge's answer, so changes stay out of agreement."""


class Turn(Value):
    assignment: Assignment
    task: Task | None
    """Null when there is nothing left to hand out."""


class Difference(Value):
    """One question on which a reviewer and the judge part ways. Pairs are in the reviewer's order."""

    criterion: str
    yours: Level
    """The blind answer, whatever was changed later."""
    judge: Level
    reason: str | None
    others: list[Level]
    """Other reviewers' blind answers."""
    reviewers_differ: bool


class Disputed(Value):
    task: Task
    swapped: bool
    """The judge saw this pair the other way round, and its reasons name the outputs so."""
    differences: list[Difference]


class Reveal(Value):
    compared: int
    """How many answers there were from both the reviewer and the judge."""
    disputed: list[Disputed]
    """Those on which the reviewers also differ among themselves come first."""
