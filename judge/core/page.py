"""Page: the shape of every list."""

from typing import Generic, TypeVar

from judge.core.base import Value

T = TypeVar("T")
MAX_PAGE = 1000
MAX_IMPORT = 200_000


class Page(Value, Generic[T]):
    data: list[T]
    next_cursor: str | None = None
    """Pass it as `cursor` for the next page. Null on the last."""


class Added(Value):
    """What an import stored."""

    rows: int
    items: int
