"""Questions about the outputs, answered by the reviewers' standard: which is better, and how sure can we become?"""

from collections.abc import Callable
from typing import Literal

from judge.core.errors import BadInput, NotFound
from judge.core.item import ItemFacts
from judge.core.quality import Contrast, ReviewsNeeded
from judge.service.reporting import gather_evidence
from judge.service.workspace import Workspace
lazy from judge.calibration.quality import quality_difference, reviews_needed

Trait = Literal["model", "tag"]


def compare_quality(
    workspace: Workspace, rubric: str, by: Trait, first: str, second: str, round_id: str | None
) -> dict[str, Contrast]:
    """An item with both tags tells nothing about their difference, so it is left out."""
    if first == second:
        raise BadInput(f"Name two different {by}s to compare.")
    evidence = gather_evidence(workspace, rubric, round_id)
    if evidence.rubric.compare:
        raise BadInput(f"The rubric {rubric!r} compares pairs already: its report's mean is the share that `a` wins.")

    def traits(item: ItemFacts) -> list[str]:
        return item.tags if by == "tag" else list(filter(None, [item.model or evidence.rubric.producer]))

    def only(wanted: str, other: str) -> Callable[[ItemFacts], bool]:
        return lambda item: wanted in traits(item) and other not in traits(item)

    known = {name for seen in [*evidence.labelled, *evidence.frame] for name in traits(seen.item)}
    if unknown := {first, second} - known:
        listed = ", ".join(sorted(known)[:20]) or "none"
        raise NotFound(f"No item has the {by} {min(unknown)!r}. Known: {listed}.", code=f"unknown_{by}")
    contrasts = {}
    for name in evidence.rubric.criteria:
        one, another = evidence.quality(name, only(first, second)), evidence.quality(name, only(second, first))
        contrasts[name] = Contrast(
            first=one,
            second=another,
            mean=quality_difference(one.mean, another.mean),
            pass_rate=quality_difference(one.pass_rate, another.pass_rate),
        )
    return contrasts


def more_reviews(
    workspace: Workspace, rubric: str, figure: Literal["mean", "pass_rate"], margin: float
) -> dict[str, ReviewsNeeded]:
    if figure == "pass_rate" and margin >= 1:
        raise BadInput("A pass rate's margin is a share: write 0.05 for five points.")
    evidence = gather_evidence(workspace, rubric)
    estimates = {name: getattr(evidence.quality(name), figure) for name in evidence.rubric.criteria}
    return {
        name: ReviewsNeeded(estimate=estimate, more_reviews=reviews_needed(estimate, margin))
        for name, estimate in estimates.items()
    }
