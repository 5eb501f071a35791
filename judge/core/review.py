"""Review: a person's answer on the judge's scale. Reviews are appended, never overwritten."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal, Self

from pydantic import Field, model_validator

from judge.core.base import Given, Moment, Name, Value
from judge.core.scale import Level, Scale, Score

Skip = Literal["not_applicable", "cannot_judge", "rubric_unclear"]


class NewReview(Given):
    item_id: Name
    content_hash: Name | None = None
    """Needed only where one id names several items."""
    reviewer: Name | None = None
    """A reviewer's key fixes it."""
    criterion: Name
    score: Score | None = None
    skipped: Skip | None = None
    """Given in place of a score."""
    critique: str | None = Field(None, max_length=20_000)
    by: Literal["human", "model"] = "human"
    blind: bool = True
    """False where the reviewer may have seen the judge's answer."""

    @model_validator(mode="after")
    def _answers_or_skips(self) -> Self:
        if (self.score is None) == (self.skipped is None):
            raise ValueError("give either a score or a reason in `skipped`")
        return self


class Review(Value):
    item_id: str
    content_hash: str | None = None
    reviewer: str
    criterion: str
    score: Level | None = None
    skipped: Skip | None = None
    critique: str | None = None
    by: Literal["human", "model"] = "human"
    blind: bool = True
    settles: bool = False
    """An owner's last word where reviewers conflict. It sets the item's verdict and stays out of agreement."""
    round_id: str | None = None
    """The round in which it counts. Only blind human answers have one."""
    seconds: float | None = None
    """How long the item was on screen."""
    swapped: bool = False
    """A pair was shown with `output_b` first. The score always calls `output` a."""
    created_at: Moment | None = None

    @property
    def quoted_critique(self) -> str | None:
        """For readers who see a pair in its stored order: the score was turned back, but words cannot be."""
        if self.critique and self.swapped:
            return f"(Written with A and B the other way round.) {self.critique}"
        return self.critique


def counting(reviews: Sequence[Review]) -> list[Review]:
    """Of one item's reviews, oldest first, the one that counts for each reviewer and criterion.

    That is the last given in its round, else the last blind one, else the last. It takes the reviewer's latest
    critique, since the most telling ones are written after seeing the judge's answer.
    """
    critiques = {(each.reviewer, each.criterion): each.critique for each in reviews if each.critique and not each.blind}
    ranked = sorted((each for each in reviews if not each.settles), key=lambda each: (bool(each.round_id), each.blind))
    chosen = {(each.reviewer, each.criterion): each for each in ranked}
    return [
        each.model_copy(update={"critique": critiques[key]}) if key in critiques else each
        for key, each in chosen.items()
    ]


def peoples_answer(scale: Scale, reviews: Sequence[Review]) -> Level | None:
    """Of one item's reviews for one criterion, oldest first: an owner's last word, else the majority's answer."""
    human = [each for each in reviews if each.by == "human"]
    if settled := [each for each in human if each.settles]:
        return settled[-1].score
    answers = [score for score in {each.reviewer: each.score for each in human}.values() if score is not None]
    if not answers:
        return None

    def side(answer: Level) -> Level | None:
        return scale.passes(answer) if scale.kind == "ordinal" else answer

    leading, votes = Counter(map(side, answers)).most_common(1)[0]
    if 2 * votes <= len(answers):
        return None
    majority = sorted((answer for answer in answers if side(answer) == leading), key=scale.levels.index)
    return majority[(len(majority) - 1) // 2]
