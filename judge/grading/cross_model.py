"""The cross-model rule: no model grades its own output, and another family goes before its own."""

from collections.abc import Mapping
from typing import NamedTuple

from judge.core.identity import identify, relation, same_model


class Eligible(NamedTuple):
    preferred: list[str]
    """In the operator's order. Of the producers' own families only where there is no other."""
    reserve: list[str]
    """Of the producers' families, for when all the preferred have failed."""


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
