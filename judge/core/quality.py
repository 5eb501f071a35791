"""Quality: what reviewers would say of a whole population of outputs, on one criterion."""

from judge.core.base import Value
from judge.core.estimate import Estimate


class Quality(Value):
    mean: Estimate
    """The mean human score. For yes or no, the share of yes; for a pair, the share that `a` wins."""
    pass_rate: Estimate
    shares: dict[str, Estimate] = {}
    """For categories, the share of each label."""
    not_applicable: int = 0
    """Items to which reviewers said the criterion does not apply. The figures describe the others."""
    unanswered: int = 0
    """Items drawn that have no answer yet, or were skipped for another reason."""


class Contrast(Value):
    """Two sets of outputs on one criterion, such as those of two models or two prompts."""

    first: Quality
    second: Quality
    mean: Estimate
    """The first's minus the second's."""
    pass_rate: Estimate


class ReviewsNeeded(Value):
    estimate: Estimate
    """The figure as it is known now."""
    more_reviews: int | None
    """About how many more items need a review. Null until the figure has an interval."""
