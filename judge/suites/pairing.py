"""Which items of two runs, sent by another tool, answer the same case."""

from collections.abc import Sequence

from judge.core.base import fingerprint
from judge.core.errors import BadInput
from judge.core.item import Item


def case_names(old: Sequence[Item], new: Sequence[Item]) -> tuple[list[str], list[str]]:
    """A name for each stored item's case.

    The context is part of the question where one instruction meets many documents, and part of the answer where the
    app retrieves it. So it counts only if that pairs more cases.
    """
    namings = [
        ([_case(item, by_context) for item in old], [_case(item, by_context) for item in new])
        for by_context in (False, True)
    ]
    return max(namings, key=lambda naming: len({*naming[0]} & {*naming[1]}))


def _case(item: Item, by_context: bool) -> str:
    """A stored item's group and id default to hashes that cover its output, and would pair only unchanged outputs."""
    if item.group and item.group != item.text_hash:
        is_default = item.group == fingerprint(item.input)
        return fingerprint(item.input, item.context) if by_context and is_default and item.context else item.group
    if item.item_id and item.item_id != item.content_hash:
        return item.item_id
    if item.context:
        return fingerprint(item.context)
    raise BadInput("Items that have only an output cannot be paired. Send each with an input, an item_id or a group.")
