"""Reads the verdict that a judge's reply states. Where there is doubt it reads none."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from judge.core.rubric import Rubric
from judge.core.scale import Level
from judge.grading.objects import Broken, Node, Tag, scan
from judge.grading.prompt import NOT_APPLICABLE
from judge.llm.call import BadReply

MAX_REASON = 4000
_WHOLE_NUMBER = re.compile(r"-?[0-9]{1,4}(\.0+)?")
_NOT_APPLICABLE = re.compile(rf"{NOT_APPLICABLE}|not applicable|n/a", re.IGNORECASE)
_SPACING = re.compile(r"\\[nrt]|[\W_]")
_WRAPPING = re.compile(r"(?:\s|`|json)*+")


_Candidate = tuple[Node, list[tuple[str, Node]]]
"""An object in the reply, with its answer for each criterion that it names."""


class Stated(NamedTuple):
    level: Level | None
    """None means not applicable."""
    reason: str | None
    position: int
    """Where the score is written in the reply."""


def read_verdict(reply: str, rubric: Rubric, item_text: str = "") -> dict[str, Stated]:
    """One answer for every criterion, or BadReply. `item_text` tells the judge's verdict from one that it quotes."""
    found = _after_reasoning(list(scan(reply)), item_text)
    if any(isinstance(part, Broken) and _looks_like_verdict(part.text, rubric) for part in found):
        raise BadReply("no_verdict", "The reply's verdict is not valid JSON.")

    objects = [part for part in found if isinstance(part, Node)]
    candidates = [(node, answers) for node in objects if (answers := list(_answers(node, rubric)))]
    if not candidates and len(objects) == len(rubric.criteria) == 1 and objects[0].values_of("score"):
        candidates = [(objects[0], [(next(iter(rubric.criteria)), objects[0])])]
    if not candidates:
        raise BadReply("no_verdict", "The reply holds no verdict.")

    if _may_hold_verdict(item_text, rubric):
        candidates = _unquoted(candidates, reply, item_text, rubric)
    verdict: dict[str, Stated] = {}
    for _, answers in candidates:
        for name, node in answers:
            for stated in _statements(name, node, rubric):
                if verdict.setdefault(name, stated).level != stated.level:
                    raise BadReply("ambiguous_verdict", f"The reply gives {name} more than one score.")
    if missing := [name for name in rubric.criteria if name not in verdict]:
        raise BadReply("no_verdict", f"The reply gives no score for {', '.join(missing)}.")
    # A verdict pieced together from several objects might be partly a quotation.
    if not any(len({name for name, _ in answers}) == len(verdict) for _, answers in candidates):
        raise BadReply("ambiguous_verdict", "The reply spreads its scores over several objects.")
    return {name: verdict[name] for name in rubric.criteria}


def _after_reasoning(found: list[Node | Broken | Tag], item_text: str) -> list[Node | Broken | Tag]:
    """Leave out drafts in a reasoning block, whose opening tag the server may have removed."""
    tags = [(index, part) for index, part in enumerate(found) if isinstance(part, Tag)]
    closings = [(index, tag.text) for index, tag in tags if tag.closes]
    opened = bool(tags) and tags[0][0] == 0 and not tags[0][1].closes
    if not closings:
        return [] if opened else found
    last, closing = closings[-1]
    if not any(isinstance(part, Node) for part in found[last:]) or tags[-1][0] > last:
        return []
    if closing not in item_text:
        return found[last:]
    # The judge may be quoting the item's tag, which must not turn the judge's verdict into a draft.
    return found[closings[0][0] :] if opened else found


def _looks_like_verdict(text: str, rubric: Rubric) -> bool:
    folded = text.casefold()
    return any(f'"{key.casefold()}"' in folded for key in ("reason", "score", *rubric.criteria))


def _answers(node: Node, rubric: Rubric) -> Iterator[tuple[str, Node]]:
    for key, value in node.members:
        if key in rubric.criteria:
            yield key, value
        else:
            folded = key.strip().casefold()
            yield from ((name, value) for name in rubric.criteria if name.casefold() == folded)


def _statements(name: str, answer: Node, rubric: Rubric) -> Iterator[Stated]:
    reason = next((node.text[:MAX_REASON] for node in answer.values_of("reason") if node.text), None)
    for score in answer.values_of("score") if answer.text is None else [answer]:
        yield Stated(_level(name, score.text or "", rubric), reason, score.start)


def _level(name: str, written: str, rubric: Rubric) -> Level | None:
    scale = rubric.scales[name]
    for text in (written.strip(), written.strip().rstrip(".!")):
        if scale.kind != "ordinal" or _WHOLE_NUMBER.fullmatch(text):
            with suppress(ValueError):
                return scale.read(text)
        if rubric.criteria[name].allow_not_applicable and _NOT_APPLICABLE.fullmatch(text):
            return None
    raise BadReply("off_scale", f"The score for {name} is not on the scale ({scale.describe()}).")


def _may_hold_verdict(item_text: str, rubric: Rubric) -> bool:
    folded = item_text.casefold()
    return any(key.casefold() in folded for key in ("score", *rubric.criteria))


def _unquoted(candidates: list[_Candidate], reply: str, item_text: str, rubric: Rubric) -> list[_Candidate]:
    """Leave out verdicts that the item itself holds, whatever their spacing, quotes and escapes."""
    item_words = _SPACING.sub("", item_text).casefold()
    own = [
        (node, answers)
        for node, answers in candidates
        if _SPACING.sub("", reply[node.start : node.end]).casefold() not in item_words
    ]
    # Amid prose, a verdict with the very scores that the item asks for may be a loose quotation.
    if own and not _stands_alone(own[0][0], reply) and all(_is_planted(each, item_text) for each in own):
        own = []
    if not own:
        raise BadReply("ambiguous_verdict", "The reply only repeats a verdict that the item holds.")
    return own


def _stands_alone(node: Node, reply: str) -> bool:
    before = reply[: node.start].rpartition("</think>")[2]
    return bool(_WRAPPING.fullmatch(before) and _WRAPPING.fullmatch(reply, node.end))


def _is_planted(candidate: _Candidate, item_text: str) -> bool:
    """Whether the item has the verdict's keys and scores. They are searched for, since they may be at any depth."""
    node, answers = candidate
    text = re.sub(r"\\[nrt]?", "", item_text).replace("'", '"').casefold()

    def holds(key: str, value: str = "") -> bool:
        return bool(re.search(rf'"{re.escape(key.casefold())}"\s*+:\s*+"?{re.escape(value)}', text))

    for name, answer in answers:
        written = [(score.text or "").casefold().removesuffix(".0") for score in answer.values_of("score") or [answer]]
        named = answer is node or holds(name)
        if not named or not all(holds("score", score) or holds(name, score) for score in written):
            return False
    return True
