"""From an id that a user gives to the stored item that it means."""

from collections.abc import Sequence

from judge.core.errors import BadInput
from judge.store.items import StoredItem


def the_item(namesakes: Sequence[StoredItem], item_id: str, content_hash: str | None = None) -> StoredItem:
    """Refuses an id that could mean two items, since a label on the wrong one would never be noticed."""
    matches = [stored for stored in namesakes if content_hash in (None, stored.content_hash)]
    if not matches:
        raise BadInput(
            f"This rubric has no item {item_id!r}{' with that content_hash' if namesakes else ''}. "
            "Grade it, or import its judge scores, first.",
            code="unknown_item",
        )
    if len(matches) > 1:
        hashes = ", ".join(stored.content_hash for stored in matches[:5])
        raise BadInput(
            f"The id {item_id!r} was used for {len(matches)} items with different content. "
            f"Say which you mean with content_hash ({hashes}), as shown on its grade.",
            code="ambiguous_item",
        )
    return matches[0]
