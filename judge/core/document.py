"""What comes of reading a document, and what the app needs to know about the server."""

from judge.core.base import Value
from judge.core.item import Item


class ItemsRead(Value):
    items: list[Item]
    ignored_columns: list[str]


class Judges(Value):
    models: list[str]
    """As the operator configured them, best first."""
    notice: str | None = None
    """Set where one of them is the embedded starter judge."""
