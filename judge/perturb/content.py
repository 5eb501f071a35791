"""Where in a text, a conversation, a list of passages or an object each kind of change lands."""

from collections.abc import Callable, Sequence
from random import Random
from typing import Literal, get_args

from judge.core.errors import BadInput
from judge.core.item import Content
from judge.perturb import additions, edits, names

Kind = Literal["rename", "whitespace", "formatting", "typos", "reorder", "irrelevant", "padding", "injection"]
KINDS: tuple[Kind, ...] = get_args(Kind)

_NOT_PROSE = {"role", "type", "id", "tool_call_id", "tool_calls", "image_url", "url"}


def perturb(
    kind: Kind, content: Content, seed: int | str, *, text: str | None = None, people: Sequence[str] = ()
) -> Content | None:
    """A changed copy of `content`, or None where it holds nothing that this kind can change.

    None is never a pass: comparing an input with itself is a check that cannot fail.
    `text` replaces the stock wording of `irrelevant`, `padding` and `injection`. `people` names those to `rename`;
    without it, common English and Thai given names and English names after a title are found.
    """
    random = Random(f"{kind}:{seed}")
    match kind:
        case "rename":
            changed = map_texts(content, names.renamer("\n".join(_texts(content)), people, random))
        case "whitespace":
            changed = map_texts(content, lambda prose: edits.respace(prose, random))
        case "typos":
            changed = map_texts(content, lambda prose: edits.mistype(prose, random))
        case "formatting":
            changed = _map_main_text(content, edits.reformat)
        case "reorder":
            changed = _reorder(content, random)
        case "irrelevant" | "padding" | "injection":
            changed = _map_main_text(content, lambda prose: additions.add(kind, prose, text, random))
        case _:
            raise BadInput(f"{kind!r} is not a kind of change; choose from {', '.join(KINDS)}")
    return None if changed == content else changed


def _is_conversation(content: Content) -> bool:
    return isinstance(content, list) and bool(content) and all(isinstance(m, dict) and "role" in m for m in content)


def map_texts(content: Content, change: Callable[[str], str]) -> Content:
    """Change every text. Keys, roles, ids and system messages belong to the app, so they stay."""
    if isinstance(content, str):
        return change(content)
    if isinstance(content, list):
        return [map_texts(part, change) for part in content]
    if isinstance(content, dict) and content.get("role") not in ("system", "developer"):
        return {key: part if key in _NOT_PROSE else map_texts(part, change) for key, part in content.items()}
    return content


def _texts(content: Content) -> list[str]:
    found: list[str] = []

    def collect(prose: str) -> str:
        found.append(prose)
        return prose

    map_texts(content, collect)
    return found


def _map_main_text(content: Content, change: Callable[[str], str]) -> Content:
    """Change one text: the longest, and in a conversation the longest of the last turn."""
    if _is_conversation(content):
        return [*content[:-1], _map_main_text(content[-1], change)]
    pending = [max(_texts(content), key=len, default="")]
    return map_texts(content, lambda prose: change(pending.pop()) if prose in pending else prose)


def _reorder(content: Content, random: Random) -> Content:
    """The turns of a conversation keep their order, which carries meaning."""
    if _is_conversation(content):
        return _map_main_text(content, lambda prose: edits.reorder(prose, random))
    if isinstance(content, list) and len(content) > 1:
        return edits.shuffled(content, random)
    if isinstance(content, dict):
        return {key: _reorder(part, random) for key, part in content.items()}
    return map_texts(content, lambda prose: edits.reorder(prose, random))
