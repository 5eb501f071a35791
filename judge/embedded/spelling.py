"""Respell text in the characters that a small vocabulary has, so that none reaches the model as "unknown"."""

import unicodedata
from collections.abc import Callable
from typing import Literal

import regex

from judge.core.errors import BadInput

_STAND_INS = {
    **{"{": "(", "}": ")", "<": " less than ", "\\": "/", "`": "'", "~": "-", "^": "**", "⁄": "/", "−": "-"},
    **{"×": "x", "°": " degrees ", "→": "->", "·": "-", "‑": "-", "‐": "-", "¿": "", "¡": "", "‘": "'", "„": '"'},
    **{"ø": "o", "Ø": "O", "ł": "l", "Ł": "L", "æ": "ae", "Æ": "Ae", "œ": "oe", "đ": "d", "Đ": "D", "ı": "i"},
}
_STRAY_LETTERS = 5
_STRAY_SHARE = 0.02
_split_at_long_runs = regex.compile(r"([\p{M}\uff9e\uff9f]{30})").split


def normalize(form: Literal["NFC", "NFKC", "NFKD"], text: str) -> str:
    """Python takes quadratic time over a long run of combining marks, so such a run is normalised in pieces."""
    if text.isascii():
        return text
    return "".join([unicodedata.normalize(form, piece) for piece in _split_at_long_runs(text)])


def respell(text: str, is_known: Callable[[str], bool]) -> str:
    """Symbols and emoji become their names, and a few foreign letters lose their accents. Other scripts are refused."""
    text = normalize("NFKC", text)
    unknown = [character for character in dict.fromkeys(text) if not character.isspace() and not is_known(character)]
    spellings = {ord(character): _spell(character) for character in unknown}
    letters = [character for character in unknown if character.isalpha()]
    if sum(map(text.count, letters)) > max(_STRAY_LETTERS, _STRAY_SHARE * len(text)):
        raise _unreadable(letters[0])
    respelt = text.translate(spellings)
    for character in dict.fromkeys("".join(spellings.values())):
        if not character.isspace() and not is_known(character):
            raise _unreadable(character)
    return respelt


def _spell(character: str) -> str:
    kind, name = unicodedata.category(character), unicodedata.name(character, "").lower()
    if character in _STAND_INS:
        return _STAND_INS[character]
    if kind in ("Cc", "Cf") or kind.startswith("M") or name.startswith("emoji modifier"):
        return ""
    if kind == "Nd":
        return str(unicodedata.digit(character))
    if not character.isalpha():
        return f" ({name or 'symbol'}) "
    if name.startswith("greek"):
        return f" {name.split()[-1]} "
    return unicodedata.normalize("NFD", character)[0] if name.startswith("latin") else character


def _unreadable(character: str) -> BadInput:
    name = unicodedata.name(character, "unnamed").lower()
    return BadInput(f"it cannot read characters such as {character} ({name})", code="unreadable_text")
