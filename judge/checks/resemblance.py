"""Checks of how close an output is to the expected text."""

from rapidfuzz.distance import LCSseq

from judge.checks.outcome import CheckError, require
from judge.checks.script import fold, words
from judge.checks.subject import Subject, readable
from judge.core.check import Resembles
from judge.core.errors import Refusal
lazy from judge.embedded.embedder import cosine_similarity

MAX_WORDS = 20_000


def rouge_l(check: Resembles, subject: Subject) -> str:
    """F1 of the longest common subsequence of words (Lin, 2004), without stemming."""
    expected, found = words(fold(_expected_text(check, subject))), words(fold(subject.text))
    if not expected:
        raise CheckError("bad_reference", "the expected text has no words")
    if max(len(expected), len(found)) > MAX_WORDS:
        raise CheckError("too_long", f"ROUGE-L compares texts of up to {MAX_WORDS:,} words")
    score = 2 * LCSseq.similarity(found, expected) / (len(found) + len(expected))
    return require(score >= check.min, f"ROUGE-L is {score:.3f}; the least allowed is {check.min:g}.")


def similarity(check: Resembles, subject: Subject) -> str:
    expected, found = _expected_text(check, subject), subject.text
    require(bool(found.strip()), "The output is empty.")
    try:
        score = round(cosine_similarity(found, expected), 3)
    except Refusal as refusal:
        raise CheckError(refusal.problem.code, refusal.problem.message) from None
    return require(score >= check.min, f"Cosine similarity is {score:.3f}; the least allowed is {check.min:g}.")


def _expected_text(check: Resembles, subject: Subject) -> str:
    if not (text := readable(subject.expected(check.value))).strip():
        raise CheckError("bad_reference", "the expected text is blank")
    return text
