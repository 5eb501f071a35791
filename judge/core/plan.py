"""Budget and Plan: what a paid operation may spend, and what it would, known before any call is made."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable

from pydantic import Field

from judge.core.base import Given, Value
from judge.core.errors import BadInput
from judge.core.grade import Grade
from judge.core.item import Item
from judge.core.rubric import Rubric

Grader = Callable[[Rubric, Item], Awaitable[Grade]]
"""Limits its own concurrency, and reports a failure of the model as a grade with an error."""
Writer = Callable[[str], Awaitable[str]]


class Plan(Value):
    items: int
    judge_calls: int
    """At most, retries aside: cached grades and a cascade that stops early need fewer."""
    writer_calls: int = 0


class Budget(Given):
    judge_calls: int = Field(999, ge=0)
    configured_models: int = Field(1, ge=1)
    """The size of a panel or cascade that names no models."""

    def calls_per_grade(self, rubric: Rubric) -> int:
        models = 1 if rubric.judge.mode == "first" else len(rubric.judge.models) or self.configured_models
        orders = 2 if rubric.compare else 1
        return models * rubric.judge.samples * orders

    def plan(self, items: int, calls_per_item: int, *, at_least: int = 1) -> Plan:
        """As many of the items as the budget pays for. Refuses a budget that would buy too few to learn from."""
        affordable = min(items, self.judge_calls // calls_per_item)
        if affordable < (needed := min(items, at_least)):
            raise BadInput(f"a budget of {self.judge_calls} judge calls is too small: allow {needed * calls_per_item}")
        return Plan(items=affordable, judge_calls=affordable * calls_per_item)


DEFAULT_BUDGET = Budget()


async def grade_all(grade: Grader, rubric: Rubric, items: Iterable[Item]) -> list[Grade]:
    return await asyncio.gather(*(grade(rubric, item) for item in items))
