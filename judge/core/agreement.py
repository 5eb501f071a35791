"""Agreement: how closely a judge follows reviewers, and reviewers each other. The glossary explains each figure."""

from judge.core.base import Value
from judge.core.estimate import Estimate
from judge.core.scale import Level


class Confusion(Value):
    """A row for each level that reviewers gave, and a column for each level that the judge gave."""

    levels: list[Level]
    counts: list[list[int]]
    shares: list[list[float]]
    """Weighted, and summing to 1 over the whole table."""


class Agreement(Value):
    """A figure that a scale does not have, such as Spearman for categories, is undefined with that reason."""

    exact: Estimate
    within_one: Estimate
    kappa: Estimate
    alpha: Estimate
    spearman: Estimate
    pearson: Estimate
    bias: Estimate
    """The judge's score minus the reviewer's."""
    rmse: Estimate
    true_positive_rate: Estimate
    """Of what reviewers pass, the share that the judge passes."""
    true_negative_rate: Estimate
    """Of what reviewers fail, the share that the judge fails."""
    confusion: Confusion | None = None


class Severity(Value):
    reviewer: str
    reviews: int
    offset: Estimate
    """Their score minus the other reviewers' on the same items. Below zero is harsher."""


class AlternativeAnnotator(Value):
    """Whether the judge could stand in for a reviewer (Calderon, Reichart and Dror, 2025)."""

    winning_rate: Estimate
    advantage: Estimate
    passed: bool | None = None
    """None without enough reviewers who share items."""
    margin: float
    """The head start that the judge gets for being cheaper."""


class ReviewerAgreement(Value):
    """People with each other, on the items that several reviewed: the ceiling for a judge."""

    count: int
    shared_items: int
    exact: Estimate
    kappa: Estimate
    alpha: Estimate
    severity: list[Severity] = []
    alternative_annotator: AlternativeAnnotator


class ReliabilityBin(Value):
    """Outputs with a similar predicted chance of passing."""

    predicted: float
    observed: Estimate
    """The share that reviewers passed."""
