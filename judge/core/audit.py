"""Audit: how far something that should not matter moves the judge."""

from judge.core.base import Value
from judge.core.estimate import Estimate


class AuditExample(Value):
    """An item on which the effect shows. It is a pointer, so that the item can be erased."""

    item_id: str
    content_hash: str | None = None
    effect: float
    """On this item alone, in the unit of the audit's effect."""


class Audit(Value):
    name: str
    """position, length, self_preference, stability, or the change made to the text or the rubric."""
    criterion: str | None = None
    effect: Estimate
    unit: str = ""
    """What the effect counts, in plain words."""
    flagged: bool = False
    """The effect is too large to be chance. False also where `effect` is undefined."""
    p_value: float | None = None
    """Of this audit alone. `flagged` also allows for the number of audits made together."""
    summary: str
    examples: list[AuditExample] = []

    @property
    def title(self) -> str:
        return self.name.replace("_", " ").capitalize()


class Audits(Value):
    """Those made together, whose flags allow for their number."""

    audits: list[Audit]
