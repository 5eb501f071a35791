"""A circuit breaker, so that a judge which is down does not cost every item its whole budget of attempts."""

import time
from collections import Counter

from judge.core.errors import Problem
from judge.core.grade import Grade
from judge.core.item import Item
from judge.core.rubric import Rubric
from judge.grading.grades import failed
from judge.grading.judge import Judge

FAILURES_IN_A_ROW = 3
"""Counted in grades, not calls: failed calls come back sooner than answers, so a healthy provider has runs of them."""
REST_SECONDS = 30.0
_OUTAGES = ("provider_error", "timeout", "rate_limited")


class Breaker:
    def __init__(self) -> None:
        self._failures = Counter[str]()
        self._rests_until: dict[str, float] = {}

    def passes_over(self, name: str) -> bool:
        """After each rest, one caller is told no, and finds out whether the judge is back."""
        if self._failures[name] < FAILURES_IN_A_ROW:
            return False
        if time.monotonic() < self._rests_until[name]:
            return True
        self._rests_until[name] = time.monotonic() + REST_SECONDS
        return False

    def record(self, name: str, error: Problem | None) -> None:
        if error and error.code in _OUTAGES:
            self._failures[name] += 1
            self._rests_until[name] = time.monotonic() + REST_SECONDS
        else:
            self._failures[name] = 0


class Watched:
    """A judge whose outcomes the breaker hears of."""

    def __init__(self, judge: Judge, breaker: Breaker) -> None:
        self.name, self._judge, self._breaker = judge.name, judge, breaker

    async def grade(self, rubric: Rubric, item: Item) -> Grade:
        grade = await self._judge.grade(rubric, item)
        self._breaker.record(self.name, grade.error)
        return grade


class PassedOver:
    """Stands in for a judge that is down, and calls nobody."""

    def __init__(self, name: str) -> None:
        self.name = name

    async def grade(self, rubric: Rubric, item: Item) -> Grade:
        return failed(rubric, item, self.name, Problem(code="provider_error", message="Not asked, as it is down."))
