"""Which measures of agreement suit which kind of criterion, and why one is sometimes undefined."""

from functools import cached_property, partial

import numpy as np

from judge.calibration.comparison import Comparison
from judge.calibration.maps.signals import Mask
from judge.core.agreement import Agreement, Confusion, ReliabilityBin, ReviewerAgreement, Severity
from judge.core.estimate import Estimate
from judge.core.scale import Scale
from judge.stats import agreement as measures
from judge.stats.grouped import grouped_share
from judge.stats.pairs import Pairs
from judge.stats.reviewers import alternative_annotator, colleague_pairs, severity

FIGURES = tuple(name for name in Agreement.model_fields if name != "confusion")
_NO_PAIRS = "No output has both a review and a judge's score yet."
_NOT_SHARED = "No output has been reviewed by two people yet."
_ALL_THE_SAME = "Both sides gave one and the same answer every time, so agreement cannot be told from luck."
_ONE_SIDE_CONSTANT = "One side gave the same score every time, so there is no order to compare."
_NOT_NUMBERS = "Categories are not numbers."
_NOT_SAMPLED = "It includes labels that are not a probability sample, so it may not hold for all outputs."
_MODEL_LABELLED = "Some or all of them are model-labelled."
_WILSON = "share of reviews, Wilson interval by group"
_RELIABILITY_BINS = 5
_CORRELATIONS_AND_GAPS = {
    "spearman": (measures.spearman, "Spearman's rho"),
    "pearson": (measures.pearson, "Pearson's r"),
    "bias": (measures.bias, "mean of judge minus reviewer"),
    "rmse": (measures.rmse, "root mean squared difference"),
}


class Figures:
    """The agreement of the scored reviews of a comparison, each figure computed when it is asked for."""

    def __init__(self, comparison: Comparison) -> None:
        self.reviewed = comparison
        self.comparison = comparison.scored()
        self._known: dict[str, Estimate] = {}

    def __getitem__(self, name: str) -> Estimate:
        if name not in self._known:
            self._known[name] = self._with_limits(self._compute(name))
        return self._known[name]

    def agreement(self) -> Agreement:
        return Agreement(**{name: self[name] for name in FIGURES}, confusion=_confusion(self.comparison))

    @cached_property
    def ceiling(self) -> Estimate:
        """The kappa of people with each other. Its `n` counts the items that they share."""
        reviewed = self.reviewed
        pairs = colleague_pairs(reviewed.ratings[reviewed.by_person], reviewed.positions)
        if pairs is None:
            return Estimate.undefined(_NOT_SHARED, method="kappa")
        return _kappa(pairs, reviewed.scale).model_copy(update={"n": pairs.items})

    @cached_property
    def _pairs(self) -> Pairs:
        return self.comparison.pairs()

    def _with_limits(self, figure: Estimate) -> Estimate:
        if figure.value is None or self.comparison.in_round.all():
            return figure
        limits = [figure.reason, _NOT_SAMPLED, None if self.comparison.by_person.all() else _MODEL_LABELLED]
        return figure.model_copy(update={"reason": " ".join(filter(None, limits))})

    def _compute(self, name: str) -> Estimate:
        comparison, scale = self.comparison, self.comparison.scale
        if reason := _why_absent(name, scale) or (None if len(comparison.score) else _NO_PAIRS):
            return Estimate.undefined(reason, method=name.replace("_", " "))
        gaps = np.abs(comparison.level - comparison.ratings.answers)
        match name:
            case "exact":
                return _share(comparison, gaps == 0)
            case "within_one":
                return _share(comparison, gaps <= 1)
            case "kappa":
                return _kappa(self._pairs, scale)
            case "alpha":
                return _alpha(self._pairs, scale, answers=2 * len(gaps))
            case "true_positive_rate":
                passed = comparison.where(comparison.reviewer_passed)
                return _share(passed, passed.passed, if_none="Reviewers have passed no output yet.")
            case "true_negative_rate":
                failed = self.reviewed.failures()
                return _share(failed, ~failed.passed & ~failed.waived, if_none="Reviewers have failed no output yet.")
        measure, method = _CORRELATIONS_AND_GAPS[name]
        return self._pairs.estimate(measure, method=f"{method}, group bootstrap", undefined=_ONE_SIDE_CONSTANT)


def _why_absent(figure: str, scale: Scale) -> str | None:
    if figure == "within_one" and scale.kind != "ordinal":
        return "This criterion has no levels."
    if figure.endswith("_rate") and not scale.gates:
        return "This criterion has no pass mark."
    return _NOT_NUMBERS if figure in _CORRELATIONS_AND_GAPS and not scale.numeric else None


def reviewer_agreement(figures: Figures) -> ReviewerAgreement:
    people = figures.reviewed.where(figures.reviewed.by_person)
    ratings, scale, scored = people.ratings, people.scale, people.scored()
    exact = alpha = Estimate.undefined(_NOT_SHARED, method="reviewers with each other")
    if pairs := colleague_pairs(ratings, people.positions):
        exact = grouped_share(pairs.level == pairs.reference, pairs.weights, pairs.groups, method=_WILSON)
        alpha = _alpha(pairs, scale, answers=int(np.count_nonzero(ratings.colleagues)))
    shared = pairs.items if pairs else 0
    codes, counts = np.unique(ratings.reviewers, return_counts=True)
    unordered = Estimate.undefined(_NOT_NUMBERS, method="severity")
    return ReviewerAgreement(
        count=len(codes),
        shared_items=shared,
        exact=exact.model_copy(update={"n": shared}),
        kappa=figures.ceiling,
        alpha=alpha.model_copy(update={"n": shared}),
        severity=[
            Severity(
                reviewer=people.reviewers[code],
                reviews=count,
                offset=severity(ratings, code) if scale.numeric else unordered,
            )
            for code, count in zip(codes.tolist(), counts.tolist(), strict=True)
        ],
        alternative_annotator=alternative_annotator(scored.ratings, scored.score, ordinal=scale.kind == "ordinal"),
    )


def reliability(comparison: Comparison) -> list[ReliabilityBin]:
    if not comparison.scale.gates:
        return []
    known = comparison.where(~np.isnan(comparison.pass_chance))
    bins = np.minimum(known.pass_chance * _RELIABILITY_BINS, _RELIABILITY_BINS - 1).astype(int)
    return [
        ReliabilityBin(
            predicted=np.average(part.pass_chance, weights=part.ratings.weights),
            observed=_share(part, part.reviewer_passed),
        )
        for part in (known.where(bins == index) for index in np.unique(bins))
    ]


def _share(comparison: Comparison, hits: Mask, *, if_none: str = _NO_PAIRS) -> Estimate:
    if not len(hits):
        return Estimate.undefined(if_none, method=_WILSON)
    return grouped_share(hits, comparison.ratings.weights, comparison.ratings.groups, method=_WILSON)


def _kappa(pairs: Pairs, scale: Scale) -> Estimate:
    measure, kind = (
        (measures.quadratic_kappa, "quadratic")
        if scale.kind == "ordinal"
        else (measures.unweighted_kappa, "unweighted")
    )
    return pairs.estimate(measure, method=f"{kind} kappa, group bootstrap", undefined=_ALL_THE_SAME)


def _alpha(pairs: Pairs, scale: Scale, *, answers: int) -> Estimate:
    ordinal = scale.kind == "ordinal"
    method = f"{'ordinal' if ordinal else 'nominal'} alpha, group bootstrap"
    measure = partial(measures.alpha, ordinal=ordinal, answers=answers)
    return pairs.estimate(measure, method=method, undefined=_ALL_THE_SAME)


def _confusion(comparison: Comparison) -> Confusion | None:
    if not len(comparison.score):
        return None
    positions, ratings = comparison.positions, comparison.ratings
    size = len(positions)
    cells = np.searchsorted(positions, ratings.answers) * size + np.searchsorted(positions, comparison.level)
    counts = np.bincount(cells, minlength=size**2).reshape(size, size)
    shares = np.bincount(cells, ratings.weights / ratings.weights.sum(), minlength=size**2).reshape(size, size)
    return Confusion(levels=list(comparison.scale.levels), counts=counts.tolist(), shares=shares.tolist())
