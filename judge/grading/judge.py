"""The one interface of a model, a panel and a cascade, which is why they nest."""

from typing import Protocol

from judge.core.grade import Grade
from judge.core.item import Item
from judge.core.rubric import Rubric


class Judge(Protocol):
    name: str

    async def grade(self, rubric: Rubric, item: Item) -> Grade:
        """Never raises for a failure of the model: that is a grade with `error` set and null scores."""
        ...
