"""From reviews to a weighted sample of human answers, and from that to the mean of each figure."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from judge.calibration.figures import figures
from judge.calibration.frame import describe
from judge.calibration.rounds import draw_key
from judge.core.item import ItemFacts
from judge.core.observation import Observation
from judge.core.review import Review
from judge.core.round import Draw, Round
from judge.core.rubric import Rubric
from judge.core.scale import Level, Scale
from judge.language import assumed_language
from judge.stats.estimation import Known, SampleMean, finite_population_factor, sample_mean
from judge.stats.sampling import Codes, Floats

Within = Callable[[ItemFacts], bool]


@dataclass
class Measured:
    """The figures of one population, from 0 to 1. `means` is empty where nobody has given a score."""

    means: dict[str, SampleMean] = field(default_factory=dict)
    size: float = 0.0
    """About how many items the means describe."""
    unread: float = 0.0
    """About how many more are in languages of which no item has an answer."""
    not_applicable: int = 0
    unanswered: int = 0


def measure_round(
    rubric: Rubric, criterion: str, round: Round, observations: Sequence[Observation], within: Within | None
) -> Measured:
    """Only the round's own blind human answers count."""
    by_content = {(seen.item.item_id, seen.content_hash): seen for seen in observations}
    by_id = {seen.item.item_id: seen for seen in observations}
    drawn = [
        by_content.get((draw.item_id, draw.content_hash)) if draw.content_hash else by_id.get(draw.item_id)
        for draw in round.items
    ]
    reviews = [
        [review for review in seen.reviews if review.criterion == criterion and counts_in(review, round)]
        if seen
        else []
        for seen in drawn
    ]
    scores = [_scores(given) for given in reviews]
    inside = np.array([within is None or bool(seen and within(seen.item)) for seen in drawn], dtype=bool)
    inapplicable = np.array([_inapplicable(given) for given in reviews], dtype=bool)
    answered = inapplicable | np.array([bool(given) for given in scores], dtype=bool)
    measured = Measured(not_applicable=int((inside & inapplicable).sum()), unanswered=int((inside & ~answered).sum()))
    rows = np.flatnonzero(inside & answered & ~inapplicable)
    if not rows.size:
        return measured

    weights = np.array([1 / draw.probability for draw in round.items])
    weights *= round.population / weights.sum()
    # An unanswered item's weight goes to the answered items of its own language, and never to another's.
    languages = np.array([draw.stratum for draw in round.items])
    due, returned = np.bincount(languages, weights)[languages], np.bincount(languages, weights * answered)[languages]
    measured.unread = float(weights[inside & (returned == 0)].sum())
    weights = weights[rows] * due[rows] / returned[rows]
    measured.size = float(weights.sum())

    # The design knows the whole population's forecasts only, so they cannot help with a part of it.
    whole = within is None and not inapplicable.any() and measured.unread < 0.05 * round.population
    known = _known_at_draw(round, criterion, [round.items[row] for row in rows]) if whole else {}
    scale = rubric.scales[criterion]
    measured.means = _means(scale, [scores[row] for row in rows], weights, known, len(rows) / measured.size)
    return measured


def counts_in(review: Review, round: Round) -> bool:
    return review.round_id == round.id and review.blind and review.by == "human" and not review.settles


def _known_at_draw(round: Round, criterion: str, draws: Sequence[Draw]) -> dict[str, Known]:
    design = round.design
    positions = {key: position for position, key in enumerate(design.drawn)}
    rows = [positions[key] for draw in draws if (key := draw_key(draw)) in positions]
    if len(rows) < len(draws):
        return {}
    traits = np.zeros((len(rows), len(design.trait_shares)))
    for own, row in zip(traits, rows, strict=True):
        own[design.traits[row]] = 1
    frame_error = max(0.0, 1 / design.frame - 1 / round.population)
    return {
        figure: Known(np.array(forecast.drawn)[rows], forecast.mean, traits, np.array(design.trait_shares), frame_error)
        for figure, forecast in design.forecasts.get(criterion, {}).items()
    }


def measure_labels(
    rubric: Rubric,
    criterion: str,
    labelled: Sequence[Observation],
    frame: Sequence[Observation],
    population: int,
    within: Within | None,
) -> Measured:
    """Every label counts, however its item was chosen. The judge's scores over `frame` correct for the choice."""
    sample, scores, answered, inapplicable = [], [], set(), 0
    for seen in labelled:
        given = [review for review in seen.reviews if review.criterion == criterion]
        if _scores(given) or _inapplicable(given):
            answered.add((seen.item.item_id, seen.content_hash))
        if within is None or within(seen.item):
            inapplicable += _inapplicable(given)
            if own := _scores(given):
                sample.append(seen)
                scores.append(own)
    if not sample:
        return Measured(not_applicable=inapplicable)

    # The labelled items are known exactly. The frame's other items stand for the rest of the population.
    others = [seen for seen in frame if (seen.item.item_id, seen.content_hash) not in answered]
    rest: float = max(population - len(answered), 0)
    if within is not None and others:
        rest /= len(others)
        others = [seen for seen in others if within(seen.item)]
        rest *= len(others)
    assumed = assumed_language(rubric)
    read = {seen.item.language or assumed for seen in sample}
    covered = [seen for seen in others if (seen.item.language or assumed) in read]
    unread = rest * (1 - len(covered) / len(others)) if others else 0.0
    others, rest = covered, rest - unread
    share = len(sample) / (len(sample) + rest)
    known = _known_in_frame(rubric, criterion, sample, others, rest) if others and rest else {}
    weights = _weights(sample) if rest else np.ones(len(sample))
    names, groups = np.unique([seen.group for seen in sample], return_inverse=True)
    # Labels may have been chosen a group at a time, unless every group has some.
    clustered = not {seen.group for seen in others} <= set(names.tolist())
    means = _means(rubric.scales[criterion], scores, weights, known, share, groups if clustered else None)
    return Measured(means, size=len(sample) + rest, unread=unread, not_applicable=inapplicable)


def _known_in_frame(
    rubric: Rubric, criterion: str, sample: Sequence[Observation], others: Sequence[Observation], rest: float
) -> dict[str, Known]:
    """Raw grades only: a calibration was fitted to these very labels."""
    count = len(sample)
    described = describe(rubric, [*sample, *others], {}, [criterion])
    parts = np.repeat([1, rest / len(others)], [count, len(others)]) / (count + rest)
    frame_error = (rest / (count + rest)) ** 2 * max(0.0, 1 / len(others) - 1 / rest)
    traits, trait_shares = described.traits[:count].astype(float), parts @ described.traits
    return {
        figure: Known(column[:count], float(parts @ column), traits, trait_shares, frame_error)
        for (_, figure), column in zip(described.columns, described.forecasts.T, strict=True)
    }


def _weights(sample: Sequence[Observation]) -> Floats:
    """Drawn items keep their weights relative to each other, and any other item counts as an average one."""
    drawn = [1 / seen.draw.probability for seen in sample if seen.draw]
    average = sum(drawn) / len(drawn) if drawn else 1.0
    return np.array([1 / seen.draw.probability if seen.draw else average for seen in sample])


def _inapplicable(reviews: Sequence[Review]) -> bool:
    return any(review.skipped == "not_applicable" for review in reviews) and not _scores(reviews)


def _scores(reviews: Sequence[Review]) -> list[Level]:
    """An owner's last word is a verdict, not one more opinion, so it counts only where it stands alone."""
    scores = [review.score for review in reviews if review.score is not None and not review.settles]
    return scores or [review.score for review in reviews if review.score is not None]


def _means(
    scale: Scale,
    scores: Sequence[Sequence[Level]],
    weights: Floats,
    known: dict[str, Known],
    reviewed_share: float,
    groups: Codes | None = None,
) -> dict[str, SampleMean]:
    """An item counts once, by the mean of its answers."""
    means = {}
    for figure, worth in figures(scale).items():
        answers = [[worth[score] for score in given] for given in scores]
        values = np.array([sum(given) / len(given) for given in answers])
        mean = sample_mean(values, weights, known.get(figure), groups)
        means[figure] = mean.narrowed(finite_population_factor(reviewed_share, answers))
    if not scale.numeric and (total := sum(mean.value for mean in means.values())):
        return {label: replace(mean, value=mean.value / total) for label, mean in means.items()}
    return means
