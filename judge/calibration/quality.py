"""How good are all the outputs, by the reviewers' standard, and how sure are we?"""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import compress

from judge.calibration.answers import Measured, Within, counts_in, measure_labels, measure_round
from judge.core.estimate import Estimate
from judge.core.observation import Observation
from judge.core.quality import Quality
from judge.core.round import Round
from judge.core.rubric import Rubric
from judge.core.scale import Scale
from judge.stats.estimation import pooled

_ITEMS_TO_POOL = 10


def round_quality(
    rubric: Rubric, criterion: str, round: Round, observations: Sequence[Observation], within: Within | None = None
) -> Quality:
    """The human score of a round's population, or of the slice of it that is `within`."""
    measured = measure_round(rubric, criterion, round, observations, within)
    return _quality(rubric.scales[criterion], measured, "probability sample, score interval", [])


def overall_quality(
    rubric: Rubric,
    criterion: str,
    rounds: Sequence[Round],
    labelled: Sequence[Observation],
    frame: Sequence[Observation],
    population: int,
    within: Within | None = None,
) -> Quality:
    """The human score from all labels. `frame` is a random sample of the `population` of graded items."""
    scale = rubric.scales[criterion]
    by_id = {round.id: round for round in rounds}
    scores = [
        review
        for seen in labelled
        if within is None or within(seen.item)
        for review in seen.reviews
        if review.criterion == criterion and review.score is not None
    ]
    opinions = [review for review in scores if not review.settles]
    if opinions and all(each.round_id in by_id and counts_in(each, by_id[each.round_id]) for each in opinions):
        parts = [measure_round(rubric, criterion, round, labelled, within) for round in rounds]
        begun = list(compress(parts, _well_begun(rounds, criterion, labelled)))
        parts = begun if any(part.means for part in begun) else parts
        return _pooled_quality(scale, parts, population if within is None else 0)

    measured = measure_labels(rubric, criterion, labelled, frame, population, within)
    limits = []
    in_doubt = len(frame) < population > len(labelled)  # A sampled frame can miss a small slice's other items.
    if in_doubt or measured.unread or any(mean.items < measured.size for mean in measured.means.values()):
        limits.append("The labels are not a probability sample, so this may not hold for all outputs.")
    if by_model := sum(review.by == "model" for review in scores):
        limits.append(f"{by_model} of the {len(scores)} labels are model-labelled.")
    return _quality(scale, measured, "judge-corrected labels, score interval", limits)


def _well_begun(rounds: Sequence[Round], criterion: str, labelled: Sequence[Observation]) -> list[bool]:
    """Otherwise each week's first review would speak for all of its outputs, and swing the pooled figure."""
    answered: Counter[str | None] = Counter()
    for seen in labelled:
        given = (each for each in seen.reviews if each.criterion == criterion and not each.settles)
        answered.update({each.round_id for each in given if each.skipped in (None, "not_applicable")})
    return [answered[round.id] >= min(_ITEMS_TO_POOL, len(round.items) / 2) for round in rounds]


def _pooled_quality(scale: Scale, parts: Sequence[Measured], population: int) -> Quality:
    scored = [part for part in parts if part.means]
    sizes, names = [part.size for part in scored], scored[0].means if scored else {}
    total = Measured(
        means={figure: pooled([part.means[figure] for part in scored], sizes) for figure in names},
        size=sum(sizes),
        unread=sum(part.unread for part in scored),
        not_applicable=sum(part.not_applicable for part in parts),
        unanswered=sum(part.unanswered for part in parts),
    )
    limits = []
    if round(total.size + total.unread) < population and not total.not_applicable:
        limits.append(f"It describes the {total.size:,.0f} of {population:,} items that reviewed rounds stand for.")
    return _quality(scale, total, "pooled rounds, score interval", limits)


def _quality(scale: Scale, measured: Measured, method: str, limits: list[str]) -> Quality:
    unread = measured.unread / (measured.size + measured.unread) if measured.unread else 0.0
    if unread:
        share = f"About {unread:.0%}" if unread >= 0.01 else "Under 1%"
        limits = [*limits, f"{share} of the outputs are in a language that has no answer yet."]
    if measured.not_applicable:
        limits = [*limits, "It leaves out the items to which the criterion does not apply."]

    def estimate(figure: str, lowest: float = 0.0, highest: float = 1.0) -> Estimate:
        if not (mean := measured.means.get(figure)):
            return Estimate.undefined("No reviewer has scored one of these items yet.", method=method)
        low, high = mean.interval()
        # Nothing is inferred about a language that nobody read: its items could be anywhere on the scale.
        ends = mean.value, low * (1 - unread), high + (1 - high) * unread
        value, low, high = (lowest + (highest - lowest) * end for end in ends)
        return Estimate(value=value, low=low, high=high, n=mean.items, method=method, reason=" ".join(limits) or None)

    no_pass_mark = Estimate.undefined("This criterion has no pass mark.", method=method)
    no_mean = Estimate.undefined("Categories have no mean: see the share of each.", method=method)
    return Quality(
        mean=estimate("mean", *scale.bounds) if scale.numeric else no_mean,
        pass_rate=estimate("pass_rate") if scale.gates else no_pass_mark,
        shares={} if scale.numeric else {str(label): estimate(str(label)) for label in scale.levels},
        not_applicable=measured.not_applicable,
        unanswered=measured.unanswered,
    )


def quality_difference(first: Estimate, second: Estimate) -> Estimate:
    """`first` minus `second`: the same figure on two slices, such as two models.

    The interval is built from the two slices' own (Newcombe's square-and-add), so it keeps their skew.
    """
    method, count = "difference, square-and-add interval", first.n + second.n
    reason = " ".join(dict.fromkeys(side.reason for side in (first, second) if side.reason)) or None
    if first.value is None or second.value is None:
        return Estimate(n=count, method=method, reason=reason)
    value = first.value - second.value
    if first.low is None or first.high is None or second.low is None or second.high is None:
        return Estimate(value=value, n=count, method=method, reason=reason)
    low = value - math.hypot(first.value - first.low, second.high - second.value)
    high = value + math.hypot(first.high - first.value, second.value - second.low)
    return Estimate(value=value, low=low, high=high, n=count, method=method, reason=reason)


def reviews_needed(estimate: Estimate, half_width: float) -> int | None:
    """About how many more items need a review to narrow the interval to ± `half_width`. None if it cannot be told."""
    if estimate.low is None or estimate.high is None or estimate.n < 2 or not half_width > 1e-9:
        return None
    ratio = (estimate.high - estimate.low) / 2 / half_width
    return max(0, math.ceil(estimate.n * ratio**2) - estimate.n)
