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
