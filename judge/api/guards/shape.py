"""Measures JSON without parsing it, since parsing is what a malformed body would make costly."""

import codecs
import json
import re

import numpy as np
from numpy.typing import NDArray

from judge.core.errors import BadInput, TooLarge
from judge.core.limits import MAX_DEPTH, MAX_ENTRIES, MAX_VALUES, MB

_STARTS_NESTED = re.compile(rb"(?:%s)?\s*[\[{]" % codecs.BOM_UTF8)
_ONE_KIND_OF_BRACKET = bytes.maketrans(b"{}", b"[]")
_NOT_PUNCTUATION = bytes(set(range(256)) - set(b'"[]{},'))
_QUOTE, _OPEN, _CLOSE = b'"[]'
_TOO_MANY = f"The body holds more than {MAX_VALUES:,} JSON values. Send it in parts."


def is_plainly_small(body: bytes) -> bool:
    """True of most requests, and much cheaper than `count_values`."""
    return len(body) < MAX_ENTRIES and body.count(b"[") + body.count(b"{") <= MAX_DEPTH


def count_values(body: bytes) -> int:
    """About how many values the body holds. Refuses one that is too deep, too wide or too full."""
    if not json.detect_encoding(body).startswith("utf-8"):
        raise BadInput("JSON must be sent as UTF-8.")
    if not _STARTS_NESTED.match(body):
        return 1
    marks = _punctuation(body)
    opens, closes = marks == _OPEN, marks == _CLOSE
    depths = np.cumsum(opens.view(np.int8) - closes.view(np.int8), dtype=np.int32)[~closes]
    if depths.max() > MAX_DEPTH:
        raise BadInput(f"The body is nested more than {MAX_DEPTH} deep.", code="too_deep")
    if len(depths) > MAX_VALUES:
        raise TooLarge(_TOO_MANY)
    # Sorted by depth, each opening bracket is followed by its own commas and no others.
    starts = np.flatnonzero(opens[~closes][np.argsort(depths.astype(np.int8), kind="stable")])
    if np.diff(starts, append=len(depths)).max() > MAX_ENTRIES:
        raise TooLarge(f"A list or object in the body has more than {MAX_ENTRIES:,} entries. Send it in parts.")
    return len(depths)


def _punctuation(body: bytes) -> NDArray[np.uint8]:
    """The brackets and commas that stand outside strings."""
    if b"\\" in body:
        body = body.replace(b"\\\\", b"").replace(b'\\"', b"")
    pieces, in_string = [], False
    for start in range(0, len(body), MB):
        marks = np.frombuffer(body[start : start + MB].translate(_ONE_KIND_OF_BRACKET, _NOT_PUNCTUATION), np.uint8)
        if len(marks):
            quotes = marks == _QUOTE
            inside = np.logical_xor.accumulate(quotes) ^ in_string
            in_string = inside[-1]
            pieces.append(marks[~(inside | quotes)])
            if sum(map(len, pieces)) > 2 * MAX_VALUES:
                raise TooLarge(_TOO_MANY)
    return np.concatenate(pieces)
