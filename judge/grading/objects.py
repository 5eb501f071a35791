"""Finds the JSON objects in a model's text, in one pass.

The standard parser will not do: a score's position is needed to find its token, a repeated key must not replace the
first, and models put raw line breaks and stray backslashes in strings.
"""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

MAX_DEPTH = 16
_TAG = re.compile(r"</?(?:think|thinking|thought|reasoning)>|\[/?THINK\]")
_LANDMARK = re.compile(rf'\{{(?=\s*+")|{_TAG.pattern}|"score"\s*+:')
_TOKEN = re.compile(r'\s*+("(?:[^"\\]++|\\.)*+"|[{}\[\]:,]|[^\s{}\[\]:,"]++)', re.DOTALL)
_ESCAPE = re.compile(r'(\\(?:["\\/bfnrt]|u[0-9a-fA-F]{4}))|\\')


class Node(NamedTuple):
    start: int
    end: int
    text: str | None = None
    """A string's content, or a bare word such as 4 or true."""
    members: tuple[tuple[str, Node], ...] = ()
    """An object's keys and values in order; an array's values have empty keys."""

    def values_of(self, key: str) -> list[Node]:
        return [node for name, node in self.members if name == key]


class Broken(NamedTuple):
    """Something that began as an object, up to where it went wrong."""

    text: str


class Tag(NamedTuple):
    """The opening or closing of a reasoning block, outside any object."""

    text: str

    @property
    def closes(self) -> bool:
        return "/" in self.text


def scan(text: str) -> Iterator[Node | Broken | Tag]:
    position = 0
    while landmark := _LANDMARK.search(text, position):
        if landmark[0] != "{":
            # A score outside any object shows that one ended early, perhaps at a quote and brace from the item.
            yield Broken(landmark[0]) if landmark[0][0] == '"' else Tag(landmark[0])
            position = landmark.end()
            continue
        parser = _Parser(text, landmark.start())
        try:
            yield parser.value(parser.next(), depth=0)
        except ValueError:
            # An unfinished draft runs on past the end of its reasoning block.
            if tags := list(_TAG.finditer(text, landmark.start(), parser.position)):
                parser.position = tags[-1].start()
            yield Broken(text[landmark.start() : parser.position])
        position = parser.position


class _Parser:
    def __init__(self, text: str, position: int) -> None:
        self.text, self.position = text, position

    def next(self) -> str:
        if not (found := _TOKEN.match(self.text, self.position)):
            raise ValueError("the text ends early")
        self.position = found.end()
        return found[1]

    def value(self, token: str, depth: int) -> Node:
        start = self.position - len(token)
        if token in "}]:," or depth > MAX_DEPTH:
            raise ValueError("not a value")
        if token not in "{[":
            return Node(start, self.position, _unquote(token))
        closing = "}" if token == "{" else "]"
        members = []
        token = self.next()
        while token != closing:
            key = ""
            if closing == "}":
                if token[0] != '"' or self.next() != ":":
                    raise ValueError("not a key")
                key, token = _unquote(token), self.next()
            members.append((key, self.value(token, depth + 1)))
            if (token := self.next()) == ",":
                token = self.next()
            elif token != closing:
                raise ValueError("no comma")
        return Node(start, self.position, None, tuple(members))


def _unquote(token: str) -> str:
    if token[0] != '"':
        return token
    if "\\" not in token:
        return token[1:-1]
    text: str = json.loads(_ESCAPE.sub(lambda found: found[1] or "\\\\", token), strict=False)
    return text.encode(errors="replace").decode()  # half of a surrogate pair could not be stored
