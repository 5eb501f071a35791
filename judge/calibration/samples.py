"""Which reviews a report's figures rest on, and what each weighs."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import fmean, median

from judge.calibration.answers import counts_in
from judge.calibration.comparison import Sample
from judge.calibration.reading import answers_to, judge_answer
from judge.core.observation import Observation
from judge.core.report import Labels, RoundSummary
from judge.core.round import Round


def round_samples(rounds: Sequence[Round], labelled: Sequence[Observation]) -> dict[str, Sample]:
    """By round id: its items with its own reviews, each weighted by the inverse of its chance of being drawn."""
    known = {(seen.item.item_id, key): seen for seen in labelled for key in (seen.content_hash, None)}
    samples = {}
    for round in rounds:
        found = [(seen, draw) for draw in round.items if (seen := known.get((draw.item_id, draw.content_hash)))]
        samples[round.id] = Sample(
            [replace(seen, reviews=[r for r in seen.reviews if counts_in(r, round)]) for seen, _ in found],
            [1 / draw.probability for _, draw in found],
        )
    return samples


def all_labels(labelled: Sequence[Observation], rounds: Sequence[Sample]) -> Sample:
    """A round's weights are scaled to average 1, which is what any other review weighs.

    That still undoes the round's leaning towards telling items. Unscaled, one round drawn from a large backlog would
    drown out every later round and every imported label.
    """
    weights: dict[tuple[str | None, str], float] = {}
    for sample in rounds:
        reviewed = [
            (seen, weight) for seen, weight in zip(sample.observations, sample.weights, strict=True) if seen.reviews
        ]
        average = fmean(weight for _, weight in reviewed) if reviewed else 1.0
        weights |= {(seen.item.item_id, seen.content_hash): weight / average for seen, weight in reviewed}
    return Sample(labelled, [weights.get((seen.item.item_id, seen.content_hash), 1.0) for seen in labelled])


def without(sample: Sample, groups: set[str]) -> Sample:
    kept = [index for index, seen in enumerate(sample.observations) if seen.group not in groups]
    return Sample([sample.observations[index] for index in kept], [sample.weights[index] for index in kept])


def count_labels(sample: Sample, criterion: str, examples: set[str], unconfirmed: int) -> Labels:
    counts = Counter(fact for seen in sample.observations for fact in _facts(seen, criterion, examples))
    return Labels(**counts, unconfirmed=unconfirmed)


def _facts(observation: Observation, criterion: str, examples: set[str]) -> Iterator[str]:
    answers = answers_to(criterion, observation)
    if answers:
        yield "items"
        if observation.group in examples:
            yield "examples"
        elif not judge_answer(criterion, observation):
            yield "not_scored"
    for review in answers:
        yield "reviews"
        yield "model_labelled" if review.by == "model" else "in_rounds" if review.round_id else "imported"
        if review.by == "human" and not review.blind:
            yield "not_blind"
    for review in observation.reviews:
        if review.criterion == criterion and review.skipped:
            yield from ("skipped", "rubric_unclear") if review.skipped == "rubric_unclear" else ("skipped",)


def summarise_round(round: Round, sample: Sample) -> RoundSummary:
    # An item's criteria are answered on one screen, so a reviewer's answers to it all carry the same time.
    seconds = [
        time
        for seen in sample.observations
        for time in {review.reviewer: review.seconds for review in seen.reviews if review.seconds}.values()
    ]
    pace = median(seconds) if seconds else None
    return RoundSummary(
        id=round.id,
        name=round.name,
        opened_at=round.opened_at,
        population=round.population,
        drawn=len(round.items),
        reviewed=sum(bool(seen.reviews) for seen in sample.observations),
        seconds_per_item=pace,
        minutes=pace and pace * len(round.items) / 60,
    )
