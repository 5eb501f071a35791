"""Keeping customers' text out of drafted wording, which goes into git and cannot be erased with the item.

This catches copying. It cannot catch a paraphrase, so a person still reads a candidate before promoting it.
"""

import re
import unicodedata
from collections.abc import Sequence

_RUN = 24
"""Letters in a row, or about five words."""
_DENSE_RUN = 8
_DENSE = re.compile(r"[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]+")
_IDENTIFIER = re.compile(r"[A-Za-z0-9]+(?:[@._/+-]+[A-Za-z0-9]+)*")
_WORD = re.compile(r"[^\W\d_]{3,}")
_INSIDE_SENTENCE = re.compile(rf"(?:[\w,] |\b(?:Mr|Mrs|Ms|Dr)\. )(?=({_WORD.pattern}))")
_SENTENCE_END = re.compile(r"(?<=[.!?])(?=\s)|(?<=[。！？\n])")


def without_quotes(draft: str, customer_texts: Sequence[str], rubric_text: str) -> str:
    """Drop each sentence that shares a phrase, a name, an address or a long number with the customers' text.

    What the rubric already says is no secret.
    """
    sentences = _SENTENCE_END.split(draft)
    suspect = set().union(*map(_marks, sentences)) - _marks(rubric_text)
    copied = set().union(*(suspect & _marks(text) for text in customer_texts))
    # A capitalised word may be a name if anyone uses it inside a sentence, and nobody writes it in lower case.
    everything = "\n".join([draft, rubric_text, *customer_texts])
    words, names = set(_WORD.findall(everything)), set(_INSIDE_SENTENCE.findall(everything))
    copied = {mark for mark in copied if not mark[0].isupper() or (mark in names and mark.lower() not in words)}
    return "".join(sentence for sentence in sentences if not copied & _marks(sentence)).strip()


def _marks(text: str) -> set[str]:
    text = unicodedata.normalize("NFKC", text)
    letters = re.sub(r"[\W_]", "", text.casefold())
    runs = _runs(letters, _RUN).union(*(_runs(dense, _DENSE_RUN) for dense in _DENSE.findall(letters)))
    identifiers = {
        token.casefold() for token in _IDENTIFIER.findall(text) if "@" in token or sum(map(str.isdigit, token)) > 2
    }
    return runs | identifiers | {word for word in _WORD.findall(text) if word.istitle()}


def _runs(letters: str, length: int) -> set[str]:
    return {letters[start : start + length] for start in range(len(letters) - length + 1)}
