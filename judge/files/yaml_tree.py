"""YAML text to plain values that remember their place. Keys are always text, and expansion is bounded."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import yaml
from yaml import events

from judge.core.errors import BadInput, TooLarge
from judge.files.source import FENCED, bad_input

MAX_DEPTH = 48
MAX_CHARACTERS = 5_000_000
"""Of the file, and again of what its aliases repeat, where each value counts ten more than its text."""

_NO_BREAK_SPACE = "there is a no-break space here, as in text copied from a web page. Type an ordinary one"
_CONSTANTS = {"": None, "~": None, "null": None, "true": True, "false": False}
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ud800-\udfff\ufffe\uffff]")
_WHOLE = re.compile(r"0|-?[1-9][0-9]{0,30}")
_FRACTION = re.compile(r"-?((0|[1-9][0-9]*)?\.[0-9]+([eE][-+]?[0-9]{1,3})?|[1-9][eE][-+][0-9]{1,3})")


class _Decimal(float):
    """A number that a text field takes as it was written: 1.10, not 1.1."""

    written: str

    def __new__(cls, written: str) -> _Decimal:
        number = super().__new__(cls, written)
        number.written = str(written)
        return number

    def __str__(self) -> str:
        return self.written


@dataclass(slots=True)
class Node:
    content: str | list[Node] | dict[str, Node]
    line: int
    column: int
    typed: bool = False
    """Unquoted, so it may be a number, a boolean or null."""
    size: int = 10
    depth: int = 0

    def value(self) -> Any:
        if isinstance(self.content, dict):
            return {key: node.value() for key, node in self.content.items()}
        if isinstance(self.content, list):
            return [node.value() for node in self.content]
        text = self.content
        if not self.typed:
            return text
        if _WHOLE.fullmatch(text):
            return int(text)
        if _FRACTION.fullmatch(text):
            return float(text) if repr(float(text)) == text else _Decimal(text)
        return _CONSTANTS.get(text.lower(), text)


def parse_tree(text: str, name: str) -> Node:
    if len(text) > MAX_CHARACTERS:
        raise TooLarge(f"{name}: a YAML file may have at most {MAX_CHARACTERS:,} characters")
    text = text.removeprefix("\ufeff")
    if control := _CONTROL.search(text):
        line = text.count("\n", 0, control.start()) + 1
        raise bad_input(name, f"YAML does not allow the control character {control[0]!r}", line)
    try:
        return _Builder(name, yaml.parse(text, yaml.CSafeLoader)).document()
    except yaml.MarkedYAMLError as error:
        # An unclosed quote is noticed at the end of the file, but is to be mended where it opens.
        mark = error.context_mark if "quoted" in str(error.context) else error.problem_mark
        line, column = (mark.line, mark.column) if mark else (0, 0)
        written = text.split("\n")[max(line - 1, 0) : line + 1]
        raise bad_input(name, _syntax_advice(str(error.problem), written), line + 1, column + 1) from None


def _syntax_advice(problem: str, lines: list[str]) -> str:
    """`lines` end with the one at which parsing stopped."""
    line = lines[-1] if lines else ""
    if "nesting depth" in problem:  # The scanner looks ahead, and can meet its own limit before ours.
        return f"nested more than {MAX_DEPTH} deep"
    if line.lstrip(" ").startswith("\t"):
        return "indent with spaces, not tabs"
    if line.startswith("```"):
        return FENCED
    if any(":\xa0" in each or each.startswith("\xa0") for each in lines):
        return _NO_BREAK_SPACE
    return f"not valid YAML ({problem}). Check the indentation, and put quotes around text with : # or brackets"


class _Builder:
    def __init__(self, name: str, stream: Iterator[Any]) -> None:
        self._name, self._events = name, stream
        self._anchors: dict[str, Node] = {}
        self._repeated = 0

    def document(self) -> Node:
        root = None
        for event in self._events:
            if isinstance(event, events.NodeEvent) and (node := self._node(event, 0)).content != "":
                if root:
                    raise self._refusal(node, "a second document starts here. Keep one in each file")
                root = node
        if root is None:
            raise bad_input(self._name, "the file is empty")
        return root

    def _node(self, event: Any, depth: int) -> Node:
        node = Node("", event.start_mark.line + 1, event.start_mark.column + 1)
        if isinstance(event, events.AliasEvent):
            node = self._alias(event.anchor, node)
        if depth + node.depth > MAX_DEPTH:
            raise self._refusal(node, f"nested more than {MAX_DEPTH} deep")
        if isinstance(event, events.AliasEvent):
            return node
        if event.tag not in (None, "tag:yaml.org,2002:str"):
            raise self._refusal(node, "tags (!) are not read. If this is text, put quotes around it")
        if isinstance(event, events.ScalarEvent):
            node.content, node.typed = event.value, not event.style and not event.tag
            node.size += len(event.value)
        else:
            children = []
            while not isinstance(inner := next(self._events), events.CollectionEndEvent):
                children.append(self._node(inner, depth + 1))
            node.content = self._mapping(children) if isinstance(event, events.MappingStartEvent) else children
            node.size += sum(child.size for child in children)
            node.depth = 1 + max((child.depth for child in children), default=0)
        if event.anchor:
            self._anchors[event.anchor] = node
        return node

    def _alias(self, anchor: str, place: Node) -> Node:
        if anchor not in self._anchors:
            raise self._refusal(place, f"*{anchor} refers to nothing above. If this is text, put quotes around it")
        self._repeated += self._anchors[anchor].size
        if self._repeated > MAX_CHARACTERS:
            raise self._refusal(place, f"aliases repeat more than {MAX_CHARACTERS:,} characters")
        return self._anchors[anchor]

    def _mapping(self, children: list[Node]) -> dict[str, Node]:
        own: dict[str, Node] = {}
        merged: dict[str, Node] = {}
        for key, value in zip(children[::2], children[1::2], strict=True):
            if not isinstance(key.content, str):
                raise self._refusal(key, "a key must be text. Put quotes around text that starts with { or [")
            if key.typed and key.content == "<<":
                for source in value.content if isinstance(value.content, list) else [value]:
                    if not isinstance(source.content, dict):
                        raise self._refusal(key, "<< merges mappings only")
                    merged = source.content | merged
            elif key.content.startswith("\xa0"):
                raise self._refusal(key, _NO_BREAK_SPACE)
            elif key.content in own:
                raise self._refusal(key, f"{key.content!r:.60} is repeated; it is also on line {own[key.content].line}")
            else:
                own[key.content] = replace(value, line=key.line, column=key.column)
        return merged | own

    def _refusal(self, node: Node, message: str) -> BadInput:
        return bad_input(self._name, message, node.line, node.column)
