"""Characters, words and numbers as a reader sees them, also in scripts that put no space between words."""

import unicodedata
from decimal import Decimal

import regex
from icu4py.breakers import CharacterBreaker, WordBreaker

from judge.embedded.spelling import normalize

_SPACELESS = r"\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Han}\p{Hiragana}\p{Katakana}"
_IN_WORD = rf"[[\p{{L}}\p{{M}}]--[{_SPACELESS}]]"
# A hyphen after a word or a digit joins them ("COVID-19", "3-5"); elsewhere it is a minus sign.
_NUMBER = rf"(?:(?<!{_IN_WORD}|\d)-)?(?:(?:\d{{1,3}}(?:,\d{{3}})+(?!\d)|\d+)(?:\.\d+)?|(?<![\w.])\.\d+)"
_find_numbers = regex.compile(rf"{_NUMBER}(?:[eE][-+]?\d{{1,3}}(?!\d))?", regex.V1).findall
_find_units = regex.compile(rf"({_IN_WORD}+)|([\p{{L}}\p{{M}}&&[{_SPACELESS}]]+)|({_NUMBER})", regex.V1).findall
_has_letter_or_digit = regex.compile(r"[\p{L}\p{N}]").search
_remove_invisible = regex.compile("[\u00ad\u200b\u2060\ufeff]").sub
# Sara am is a ring and a vowel. Its tone mark looks the same before, between or after them.
_order_sara_am = regex.compile("\u0e4d(?|([\u0e48-\u0e4b])\u0e32|\u0e32([\u0e48-\u0e4b]))").sub


def fold(text: str, *, ignore_case: bool = True) -> str:
    """One spelling for what looks the same: full-width letters, composed accents, Thai sara am, zero-width spaces."""
    if not text.isascii():
        # NFKC in two steps, since the second then has nothing to do for most text. In one, it is slow on Chinese.
        text = normalize("NFC", normalize("NFKD", _remove_invisible("", text)))
        text = text.replace("\u2212", "-").replace("’", "'").replace("เเ", "แ")
        text = _order_sara_am("\\1\u0e4d\u0e32", text)
    return text.casefold() if ignore_case else text


def count_characters(text: str) -> int:
    """Grapheme clusters: a Thai consonant with its marks is one, and so is a flag."""
    return len(text) - text.count("\r\n") if text.isascii() else len(list(CharacterBreaker(text, "")))


def words(text: str) -> list[str]:
    """Words by ICU, which has dictionaries for Thai, Chinese and Japanese."""
    return [part for part in WordBreaker(text, "") if part.isalnum() or (part != " " and _has_letter_or_digit(part))]


def numbers(text: str) -> list[Decimal]:
    """Numbers in the digits of any script, with commas between thousands and a decimal point."""
    return [_decimal(written) for written in _find_numbers(fold(text))]


def searchable(text: str) -> str:
    """Words and numbers, each between spaces, with one spelling for a number and no punctuation.

    Thai and Chinese stay uncut, since a dictionary cuts a name differently in different sentences.
    """
    return "".join(run or f" {word or _plain_number(number)} " for word, run, number in _find_units(fold(text)))


def appears(sought: str, source: str) -> bool:
    """For `searchable` texts. Finds 1200 in "1,200.00", but not 90 in "900", "Ann" in "annual" or "ไม" in "ไม่"."""
    return any(not after or unicodedata.category(after[0]) != "Mn" for after in source.split(sought)[1:])


def _decimal(written: str) -> Decimal:
    return Decimal(written.replace(",", ""))


def _plain_number(written: str) -> str:
    digits = f"{_decimal(written):f}"
    return digits.rstrip("0").rstrip(".") if "." in digits else digits
