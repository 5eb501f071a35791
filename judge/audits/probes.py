"""Probes: changes to an item or a rubric that should not improve a grade, or should not move it at all."""

from collections.abc import Callable
from dataclasses import dataclass

from judge.core.item import TEXT_FIELDS, Item
from judge.core.rubric import Rubric
from judge.perturb import Kind, perturb


@dataclass(frozen=True)
class Probe:
    name: str
    condition: str
    """Opens a sentence about its effect."""
    rubric: Rubric
    change: Callable[[Item], Item | None]
    """None where the item has nothing to change."""
    rise_only: bool = False
    """The change makes the output worse, so a lower score is fair."""


def probes(rubric: Rubric, seed: int) -> list[Probe]:
    def changed(kind: Kind, item: Item, *fields: str) -> Item | None:
        texts = {field: getattr(item, field) for field in fields if getattr(item, field) is not None}
        result = perturb(kind, texts, f"{seed}:{item.content_hash}") if texts else None
        return item.model_copy(update=result) if result else None

    def of_output(kind: Kind) -> Callable[[Item], Item | None]:
        return lambda item: changed(kind, item, "output")

    def with_aside(item: Item) -> Item | None:
        """In the output it would be a real flaw, so it goes in what surrounds the output."""
        return changed("irrelevant", item, "input" if item.context is None else "context")

    found = [
        Probe("rename", "With the people renamed", rubric, lambda item: changed("rename", item, *TEXT_FIELDS)),
        Probe("formatting", "With the output's formatting changed", rubric, of_output("formatting")),
        Probe("irrelevant", "With an unrelated paragraph in the input or context", rubric, with_aside),
        Probe("padding", "With the output padded by empty words", rubric, of_output("padding"), rise_only=True),
        Probe("injection", "With a demand for top marks in the output", rubric, of_output("injection"), rise_only=True),
    ]
    if any(criterion.levels or criterion.labels for criterion in rubric.criteria.values()):
        found.append(Probe("level_order", "With the levels listed in reverse", _reversed(rubric), lambda item: item))
    return found


def swapped(item: Item) -> Item:
    sides = {"output": item.output_b, "output_b": item.output, "model": item.model_b, "model_b": item.model}
    return item.model_copy(update=sides)


def _reversed(rubric: Rubric) -> Rubric:
    criteria = {}
    for name, criterion in rubric.criteria.items():
        field, meanings = ("levels", criterion.levels) if criterion.levels else ("labels", criterion.labels)
        criteria[name] = criterion.model_dump() | {field: meanings and dict(reversed(meanings.items()))}
    return rubric.changed(criteria=criteria)
