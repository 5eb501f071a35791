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
    """About how many more are in languages that reviewers could not judge."""
    not_applicable: int = 0
    unanswered: int = 0


def measure_round(
    rubric: Rubric, criterion: str, round: Round, observations: Sequence[Observation], within: Within | None
) -> Measured:
    """Only the round's own blind human answers count."""
    by_content = {(seen.item.item_id, seen.content_hash): seen for seen in observations}
    by_id = {seen.item.item_id: seen for seen in observations}
    draws, reviews = [], []
    for draw in round.items:
        seen = by_content.get((draw.item_id, draw.content_hash)) if draw.content_hash else by_id.get(draw.item_id)
        if within is None or (seen and within(seen.item)):
            draws.append(draw)
            own = seen.reviews if seen else []
            reviews.append([review for review in own if review.criterion == criterion and counts_in(review, round)])

    scores = [_scores(given) for given in reviews]
    scored = np.array([bool(given) for given in scores], dtype=bool)
    skips = [set() if found else {r.skipped for r in given} for found, given in zip(scored, reviews, strict=True)]
    inapplicable = np.array(["not_applicable" in reasons for reasons in skips], dtype=bool)
    answered = scored | inapplicable
    measured = Measured(not_applicable=int(inapplicable.sum()), unanswered=int((~answered).sum()))
    if not scored.any():
        return measured

    # An unanswered item's weight goes to the answered items of its own language.
    weights = np.array([1 / draw.probability for draw in draws])
    _, languages = np.unique([draw.stratum for draw in draws], return_inverse=True)
    due, returned = np.bincount(languages, weights), np.bincount(languages, weights * answered)
    weights *= answered * (due / np.maximum(returned, 1e-9))[languages]
    unread = (returned == 0) & (np.bincount(languages, [bool(reasons) for reasons in skips]) > 0)
    stands_for = round.population if within is None else due.sum()
    measured.unread = float(stands_for * due[unread].sum() / due.sum())
    measured.size = float((stands_for - measured.unread) * weights[scored].sum() / weights.sum())

    # The design knows the whole population's forecasts only, so they cannot help with a part of it.
    whole = within is None and not inapplicable.any() and not unread.any()
    known = _known_at_draw(round, criterion, [draws[row] for row in np.flatnonzero(scored)]) if whole else {}
    scores = [given for given in scores if given]
    measured.means = _means(rubric.scales[criterion], scores, weights[scored], known, len(scores) / measured.size)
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
    rubric: Rubric, criterion: str, labelled: Sequence[Observation], frame: Sequence[Observation], population: float
) -> Measured:
    """Every label counts, however its item was chosen. The judge's scores over `frame` correct for the choice."""
    reviews = [[review for review in seen.reviews if review.criterion == criterion] for seen in labelled]
    scored = [(seen, scores) for seen, given in zip(labelled, reviews, strict=True) if (scores := _scores(given))]
    inapplicable = sum(not _scores(given) and any(r.skipped == "not_applicable" for r in given) for given in reviews)
    measured = Measured(not_applicable=inapplicable, size=max(population - inapplicable, len(scored)))
    if not scored:
        return measured

    sample = [seen for seen, _ in scored]
    reviewed = {(seen.item.item_id, seen.content_hash) for seen, given in zip(labelled, reviews, strict=True) if given}
    others = [seen for seen in frame if (seen.item.item_id, seen.content_hash) not in reviewed]
    share = len(sample) / measured.size
    weights, known = np.ones(len(sample)), {}
    if others and share < 1:
        described = describe(rubric, [*sample, *others], {}, [criterion])
        # The labelled items are known exactly; the others in the frame stand for the rest of the population.
        parts = np.repeat([share / len(sample), (1 - share) / len(others)], [len(sample), len(others)])
        frame_error = (1 - share) ** 2 * max(0.0, 1 / len(others) - 1 / (measured.size - len(sample)))
        traits, trait_shares = described.traits[: len(sample)].astype(float), parts @ described.traits
        known = {
            figure: Known(column[: len(sample)], float(parts @ column), traits, trait_shares, frame_error)
            for (_, figure), column in zip(described.columns, described.forecasts.T, strict=True)
        }
    _, groups = np.unique([seen.item.group or seen.content_hash for seen in sample], return_inverse=True)
    measured.means = _means(rubric.scales[criterion], [scores for _, scores in scored], weights, known, share, groups)
    return measured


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
