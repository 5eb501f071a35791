"""What callers ask about stored grades and rounds."""

from pydantic import Field

from judge.core.base import Given, Moment, Name, Value
from judge.core.grade import Grade, Status
from judge.core.item import Item
from judge.core.review import Review


class GradeFilter(Given):
    item_id: Name | None = None
    judge: Name | None = None
    rubric_version: Name | None = None
    status: Status | None = None
    passed: bool | None = None
    newest_first: bool = False


class GradeDetail(Value):
    grade: Grade
    item: Item | None
    """Null where the text was erased or never given."""
    reviews: list[Review]


class NewRound(Given):
    name: Name | None = None
    """The ISO week by default. The same name gives the same round."""
    size: int = Field(50, ge=1, le=5000)
    seed: int | None = Field(None, ge=0, lt=2**63)
    since: Moment | None = None
    until: Moment | None = None
    """Exclusive."""
