"""What statistics are computed from: an item without its text, beside its grade and its reviews."""

from dataclasses import dataclass, field

from judge.core.grade import Grade
from judge.core.item import ItemFacts
from judge.core.review import Review
from judge.core.round import Draw


@dataclass(frozen=True, slots=True)
class Observation:
    item: ItemFacts
    """Its `item_id`, `group` and `occurred_at` are always set."""
    content_hash: str
    grade: Grade | None
    """The raw grade, or None where the judge in question never saw the item."""
    reviews: list[Review] = field(default_factory=list)
    """The answers that count: at most one for each reviewer and criterion."""
    draw: Draw | None = None
    """Set if a round drew the item. Only reviews with the same `round_id` count in that round."""

    @property
    def group(self) -> str:
        return self.item.group or self.content_hash
