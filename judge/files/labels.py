"""People's reviews and other judges' scores, from a file. Any bad row refuses the whole file."""

import json
from collections.abc import Mapping
from functools import partial
from typing import Any

from judge.core.grade import ImportedScore
from judge.core.review import NewReview
from judge.core.rubric import Rubric
from judge.core.scale import Scale, Score, level_key
from judge.files.answers import read_answer, read_score, read_skip
from judge.files.columns import is_blank
from judge.files.items import ITEM_COLUMNS, item_fields_by_id
from judge.files.label_table import Cell, LabelTable, text_of
from judge.files.source import File, bad_input

UNNAMED = "imported"
"""The reviewer or judge of a file that names none."""

_REVIEW_COLUMNS = {
    **ITEM_COLUMNS,
    "content_hash": (),
    "reviewer": (
        *("rater", "annotator", "labeler", "labeller", "expert", "reviewed_by"),
        *("reviewer_id", "reviewer_name", "rater_id", "annotator_id", "worker_id"),
    ),
    "by": (),
    "skipped": (),
}
_REVIEW_DETAILS = {"critique": ("comment", "comments", "feedback", "reason", "explanation", "note", "notes")}
_SCORE_COLUMNS = {**ITEM_COLUMNS, "content_hash": (), "judge": ("judge_model", "grader", "evaluator")}
_SCORE_DETAILS = {"probabilities": ("probs",), "reason": ("reasoning", "explanation", "rationale")}
_NO_SCORE = {"null", "none", "nan", "error", "-"}


def read_reviews(
    file: File,
    rubric: Rubric,
    mapping: Mapping[str, str] | None = None,
    reviewer: str | None = None,
    *,
    skip_other_criteria: bool = False,
) -> list[NewReview]:
    """`reviewer` names whoever the file does not. An empty score cell is a question that was not answered."""
    table = LabelTable(file, rubric, mapping, columns=_REVIEW_COLUMNS, details=_REVIEW_DETAILS)
    reviews: list[NewReview] = []
    unsigned: dict[tuple[str, str | None, str], int] = {}
    for record in table.items.records():
        if not (cells := list(table.cells(record, skip_other_criteria))):
            continue
        answers = [(cell, answer) for cell in cells if (answer := _answer(rubric, cell))]
        if not answers:
            if not is_blank(record.get("critique")):
                raise record.refusal(
                    "there is a critique but no score. Give one, or write cannot judge", cells[0].field
                )
            continue
        signed = table.name(record, "reviewer")
        if signed is None and reviewer is None and "reviewer" in record.columns:
            raise record.lacks("reviewer")
        shared = {
            "item_id": table.item_id(record),
            "content_hash": record.name("content_hash"),
            "reviewer": (reviewer or UNNAMED) if signed is None else signed,
            "by": str(record.name("by") or "human").lower(),
            "blind": False,
        }
        for cell, answer in answers:
            reviews.append(review := record.build(NewReview, shared | answer))
            key = (review.item_id, review.content_hash, review.criterion)
            # Under one name, several people's answers would silently replace each other.
            if signed is None and (first := unsigned.setdefault(key, len(reviews))) != len(reviews):
                earlier = reviews[first - 1]
                if (earlier.score, earlier.skipped) != (review.score, review.skipped):
                    message = f"item {review.item_id!r} already has another answer. Add a reviewer column"
                    raise record.refusal(message, cell.field)
    if not reviews:
        raise bad_input(file.name, f"there are no answers for the criteria of {rubric.name}")
    return reviews


def read_scores(
    file: File,
    rubric: Rubric,
    mapping: Mapping[str, str] | None = None,
    judge: str | None = None,
    *,
    items: File | None = None,
    skip_other_criteria: bool = False,
) -> list[ImportedScore]:
    """`judge` selects that judge's rows where the file has a judge column, and otherwise names the judge.

    `items` is a second file, with the text, model or group of the scored items by their ids.
    """
    known = item_fields_by_id(items) if items else {}
    table = LabelTable(file, rubric, mapping, columns=_SCORE_COLUMNS, details=_SCORE_DETAILS)
    scores: list[ImportedScore] = []
    other_judges: set[str] = set()
    for record in table.items.records():
        named = table.name(record, "judge") if "judge" in record.columns else judge or UNNAMED
        if named is None:
            raise record.lacks("judge")
        if judge is not None and str(named) != judge:
            other_judges.add(str(named))
        elif cells := list(table.cells(record, skip_other_criteria)):
            item_id = table.item_id(record)
            shared = known.get(str(item_id), {}) | table.items.fields(record)
            shared |= {"item_id": item_id, "content_hash": record.name("content_hash"), "judge": named}
            scores += (record.build(ImportedScore, shared | _score(rubric, cell)) for cell in cells)
    if not scores and other_judges:
        raise bad_input(file.name, f"no scores are by {judge!r}. It has {', '.join(sorted(other_judges)[:60])}")
    if not scores:
        raise bad_input(file.name, f"there are no scores for the criteria of {rubric.name}")
    return scores


def _answer(rubric: Rubric, cell: Cell) -> dict[str, Any] | None:
    record, scale = cell.record, rubric.scales[cell.criterion]
    if not is_blank(written := text_of(record, cell.field)) and written != "NaN":  # R and pandas write it for empty.
        score, skipped = record.read(cell.field, lambda _: read_answer(scale, written))
    elif (why := record.name("skipped")) and cell.field == "score":
        score, skipped = None, read_skip(why) or why
    else:
        return None
    critique = text_of(record, cell.detail("critique"))
    critique = None if critique is None else str(critique)
    return {"criterion": cell.criterion, "score": score, "skipped": skipped, "critique": critique}


def _score(rubric: Rubric, cell: Cell) -> dict[str, Any]:
    record, scale = cell.record, rubric.scales[cell.criterion]
    return {
        "criterion": cell.criterion,
        "score": record.read(cell.field, lambda _: _score_or_none(scale, text_of(record, cell.field))),
        "probabilities": record.read(cell.detail("probabilities"), partial(_probabilities, scale)),
        "reason": text_of(record, cell.detail("reason")),
    }


def _score_or_none(scale: Scale, written: object) -> Score | None:
    if is_blank(written):
        return None
    try:
        return read_score(scale, written)
    except ValueError:
        if read_skip(written) or str(written).strip().lower() in _NO_SCORE:
            return None
        raise


def _probabilities(scale: Scale, written: object) -> dict[str, Any] | None:
    if is_blank(written):
        return None
    if isinstance(written, str):
        try:
            written = json.loads(written if '"' in written else written.replace("'", '"'))  # As pandas writes it.
        except ValueError, RecursionError:
            written = None
    if isinstance(written, list) and scale.kind == "ordinal" and len(written) == len(scale.levels):
        written = dict(zip(scale.levels, written, strict=True))
    if not isinstance(written, dict):
        raise ValueError('write probabilities by level, such as {"4": 0.8, "5": 0.2}')
    return {level_key(scale.read(level)): probability for level, probability in written.items()} or None
