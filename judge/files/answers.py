"""Scores as people type them into cells."""

import re
from typing import Any
from unicodedata import normalize

from judge.core.review import Skip
from judge.core.scale import Level, Scale, Score
from judge.files.columns import plain

_SKIPS: dict[str, Skip] = {
    "na": "not_applicable",
    "#na": "not_applicable",
    "notapplicable": "not_applicable",
    "cannotjudge": "cannot_judge",
    "rubricunclear": "rubric_unclear",
}
_PASS_OR_FAIL = {"pass": True, "passed": True, "fail": False, "failed": False}
_DECIMAL_COMMA = re.compile(r"-?\d+,\d+")


def read_score(scale: Scale, written: Any) -> Score:
    """Also takes a decimal comma, a full stop, and pass or fail for yes or no. Raises ValueError off the scale."""
    try:
        return scale.read_score(written)
    except ValueError:
        if not isinstance(written, str):
            raise
    text = normalize("NFKC", written).strip().replace("−", "-").removesuffix(".")
    if _DECIMAL_COMMA.fullmatch(text):
        text = text.replace(",", ".")
    if scale.kind == "yes_no":
        return scale.read_score(_PASS_OR_FAIL.get(text.casefold(), re.sub(r"\.0{1,9}$", "", text)))
    return scale.read_score(text)


def read_skip(written: object) -> Skip | None:
    return _SKIPS.get(plain(str(written)))


def read_answer(scale: Scale, written: Any) -> tuple[Level | None, Skip | None]:
    """A person's level, or their reason for giving none. A category named N/A is a category."""
    try:
        score = read_score(scale, written)
    except ValueError:
        if skip := read_skip(written):
            return None, skip
        raise
    if isinstance(score, float):
        raise ValueError(f"{score} is between levels. Give each reviewer's own answer, not an average")
    return score, None
