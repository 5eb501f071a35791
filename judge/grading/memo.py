"""Work that depends on the rubric alone is done once, not for each item."""

from collections.abc import Callable, Hashable
from functools import lru_cache, wraps
from typing import Concatenate

from judge.core.rubric import Rubric


class _Same:
    """Compares rubrics by identity: two of one version may differ in order, or in the examples that they show."""

    def __init__(self, rubric: Rubric) -> None:
        self.rubric = rubric

    def __hash__(self) -> int:
        return id(self.rubric)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Same) and other.rubric is self.rubric


def per_rubric[**Rest, Result](
    work: Callable[Concatenate[Rubric, Rest], Result],
) -> Callable[Concatenate[Rubric, Rest], Result]:
    @lru_cache(maxsize=64)
    def remembered(same: _Same, *args: Hashable) -> Result:
        return work(same.rubric, *args)  # type: ignore[arg-type, call-arg]

    return wraps(work)(lambda rubric, *args: remembered(_Same(rubric), *args))  # type: ignore[return-value]
