"""Page: the shape of every list."""

from judge.core.base import Value

MAX_PAGE = 1000
MAX_IMPORT = 200_000


class Page[T](Value):
    data: list[T]
    next_cursor: str | None = None
    """Pass it as `cursor` for the next page. Null on the last."""


class Added(Value):
    """What an import stored."""

    rows: int
    items: int
