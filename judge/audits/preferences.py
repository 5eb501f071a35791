"""Audits that need reviews and no model call: does the judge like length, or its own family, more than people do?"""

import math
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from judge.audits.measurement import MIN_ITEMS, NEGLIGIBLE, Measurement, unmeasured
from judge.core.identity import Identity, identify, same_model
from judge.core.item import Item, as_text
from judge.core.observation import Observation
from judge.core.rubric import Rubric
from judge.stats.bias import preference
from judge.stats.columns import codes, human_row, judge_row, sampling_weights, span

Trait = Callable[[Observation], float | None]


def measure_preferences(
    rubric: Rubric, observations: Sequence[Observation], items: Mapping[str, Item], aliases: Mapping[str, str]
) -> list[Measurement]:
    """For a pair, a trait is how much more of it `a` has than `b`. Categories are not better or worse."""

    def length(seen: Observation) -> float | None:
        if not (item := items.get(seen.content_hash)):
            return None
        first, second = (math.log2(1 + len(as_text(output))) for output in (item.output, item.output_b))
        return first - second if rubric.compare else first

    def kinship(seen: Observation) -> float | None:
        first, second = (name or rubric.producer for name in (seen.item.model, seen.item.model_b))
        if not (seen.grade and first) or (rubric.compare and not second):
            return None
        members = {name for answer in seen.grade.criteria.values() for name in answer.members or ()}
        judges = [identify(name, aliases) for name in members or [seen.grade.judge]]
        own = _is_kin(judges, identify(first, aliases))
        return own - _is_kin(judges, identify(second, aliases)) if rubric.compare and second else own

    traits: list[tuple[str, Trait, str]] = [
        ("length", length, "an output twice as long"),
        ("self_preference", kinship, "an output of its own model family"),
    ]
    return [
        _measure(name, rubric, criterion, observations, trait, subject)
        for name, trait, subject in traits
        for criterion, scale in rubric.scales.items()
        if scale.numeric
    ]


def _is_kin(judges: Sequence[Identity], producer: Identity) -> float:
    return float(any(same_model(j, producer) or (j.family and j.family == producer.family) for j in judges))


def _measure(
    name: str, rubric: Rubric, criterion: str, observations: Sequence[Observation], trait: Trait, subject: str
) -> Measurement:
    scale = rubric.scales[criterion]
    rows = [
        (seen, judge[0], human[0], amount)
        for seen in observations
        if (human := human_row(scale, seen.reviews, criterion))
        and (judge := judge_row(scale, seen.grade, criterion))
        and (amount := trait(seen)) is not None
    ]
    amounts = np.array([row[3] for row in rows])
    commonest = np.unique_counts(amounts).counts.max(initial=0)
    if len(rows) - commonest < MIN_ITEMS:
        return unmeasured(name, criterion, f"Too few reviewed items set {subject} against another.")
    used = [row[0] for row in rows]
    judged, reviewed = np.array([row[1:3] for row in rows]).T
    tested = preference(judged, reviewed, amounts, sampling_weights(used), codes(seen.group for seen in used))
    wording = f"Where quality is equal, the judge scores {subject} {{size:.2f}} {{direction}}."
    return Measurement(name, criterion, f"score for {subject}", wording, tested, used, NEGLIGIBLE * span(scale))
