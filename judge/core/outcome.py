"""Outcome: what a user did after seeing an output."""

from typing import Literal

from judge.core.base import Given, Name

OutcomeSignal = Literal["downvote", "correction", "re_prompt", "drop_off"]


class Outcome(Given):
    """Each signal counts once for an item, however often it is sent."""

    item_id: Name
    content_hash: Name | None = None
    """Needed only where one id names several items."""
    signal: OutcomeSignal
