"""The parts of a report that are read and not charted: the worst disagreements, and notes on the evidence."""

from collections.abc import Iterator

import numpy as np

from judge.calibration.comparison import Comparison
from judge.calibration.reading import answers_to, judge_answer
from judge.core.calibration import Calibration
from judge.core.estimate import Estimate
from judge.core.report import Answer, Disagreement, Labels
from judge.language import language_name

_MOST_DISAGREEMENTS = 10
_LOPSIDED = 0.25
_NOTES = {
    "imported": "Imported or hand-picked reviews: {} of {}. They are no random sample of all outputs.",
    "model_labelled": "Model-labelled reviews: {} of {}. Agreement with a model is not agreement with people.",
    "not_blind": "Reviews whose author may have seen the judge's answer: {} of {}. That can inflate agreement.",
    "not_scored": "Reviewed outputs with no score from the judge, left out of agreement: {}.",
    "examples": "Outputs left out of agreement because they or their group are rubric examples: {}.",
    "rubric_unclear": "Skips because the rubric is unclear: {}. Ask those reviewers what to reword.",
    "unconfirmed": "Reviews given under another wording, left out until someone confirms that they apply: {}.",
}


def worst_disagreements(comparison: Comparison, criterion: str) -> list[Disagreement]:
    """By distance from the item's reviews. Among equals, wrong passes come first, then items with a critique."""
    ratings = comparison.ratings
    gaps = comparison.level - ratings.answers
    if not comparison.scale.numeric:
        gaps = (gaps != 0).astype(float)
    items, index = np.unique(ratings.items, return_inverse=True)
    mean_gaps = np.bincount(index, gaps) / np.bincount(index)
    # Under half a step, most of the item's reviewers are with the judge.
    least = 0.25 if comparison.scale.kind == "pair" else 0.5
    far = [
        (gap, comparison.observations[item]) for item, gap in zip(items, mean_gaps, strict=True) if abs(gap) >= least
    ]
    far.sort(key=lambda pair: (-abs(pair[0]), pair[0] < 0, not any(r.critique for r in pair[1].reviews)))
    return [
        Disagreement(
            item_id=seen.item.item_id or seen.content_hash,
            content_hash=seen.content_hash,
            judge_score=answer.score,
            reason=answer.reason,
            answers=[
                Answer(reviewer=review.reviewer, score=review.score, critique=review.quoted_critique)
                for review in answers_to(criterion, seen)
            ],
        )
        for _, seen in far[:_MOST_DISAGREEMENTS]
        if (answer := judge_answer(criterion, seen))
    ]


def label_notes(labels: Labels) -> list[str]:
    counts = labels.model_dump()
    return [note.format(f"{counts[kind]:,}", f"{labels.reviews:,}") for kind, note in _NOTES.items() if counts[kind]]


def selection_notes(scored: Comparison, judge_pass_rate: Estimate) -> Iterator[str]:
    """Labels picked from what the judge passed make it seem to catch nothing, and the reverse."""
    if scored.in_round.all() or judge_pass_rate.value is None:
        return
    reviewed = np.average(scored.passed, weights=scored.ratings.weights)
    if abs(reviewed - judge_pass_rate.value) >= _LOPSIDED:
        yield (
            f"The judge passes {reviewed:.0%} of the reviewed outputs but {judge_pass_rate.value:.0%} of all outputs, "
            "so these figures and the verdict may mislead. Review a round."
        )


def calibration_notes(calibration: Calibration | None, criterion: str) -> Iterator[str]:
    for fitted in calibration.maps if calibration else []:
        if fitted.criterion == criterion and fitted.reason:
            where = f" in {language_name(fitted.language)}" if fitted.language else ""
            yield f"Calibration{where}: {fitted.reason}"
