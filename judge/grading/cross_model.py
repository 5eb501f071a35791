"""The cross-model rule: no model grades its own output, and another family goes before its own."""

from collections.abc import Mapping
from typing import NamedTuple

from judge.core.identity import identify, relation, same_model
from judge.core.item import ItemFacts
from judge.core.rubric import Rubric


class Eligible(NamedTuple):
    preferred: list[str]
    """In the operator's order. Of the producers' own families only where there is no other."""
    reserve: list[str]
    """Of the producers' families, for when all the preferred have failed."""


def producers_of(rubric: Rubric, item: ItemFacts) -> list[str | None]:
    """The model behind each output, or None where nobody named it."""
    return [name or rubric.producer for name in ((item.model, item.model_b) if rubric.compare else (item.model,))]


def eligible(judges: tuple[str, ...], producers: frozenset[str], aliases: Mapping[str, str]) -> Eligible:
    authors = [identify(producer, aliases) for producer in producers]
    known = [author for author in authors if author.family]
    tiers: dict[str, list[str]] = {"other_family": [], "unknown": [], "same_family": []}
    for name in judges:
        judge = identify(name, aliases)
        if not any(same_model(judge, author) for author in authors):
            tiers[relation(judge, [*known])].append(name)
    # A judge of unknown family keeps its place: it is more likely a private name than a sibling of the producer.
    apart = [name for name in judges if name in tiers["other_family"] or name in tiers["unknown"]]
    return Eligible(apart, tiers["same_family"]) if apart else Eligible(tiers["same_family"], [])
