"""Audits that compare grades of the same items: repeated, changed by a probe, or with a pair's sides swapped."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from judge.audits.measurement import MIN_ITEMS, NEGLIGIBLE, Measurement, unmeasured
from judge.audits.probes import Probe
from judge.core.grade import Grade
from judge.core.observation import Observation
from judge.core.rubric import Rubric
from judge.core.scale import Scale
from judge.stats.agreement import Codes, Floats
from judge.stats.bias import Tested, paired_change, share_exceeds
from judge.stats.columns import codes, judge_row, score_row, span, verdict
from judge.stats.grouped import grouped_share

TOLERATED_FLIPS = 0.1
"""The share of verdicts that may change on a repeat, or with a pair's order, before it counts as a fault."""
_TOO_FEW = f"Fewer than {MIN_ITEMS} items could be changed in this way and graded each time by the same judge."

Grades = Sequence[Grade | None]


@dataclass(frozen=True)
class _Paired:
    """The items on which one judge scored a criterion every time."""

    items: list[Observation]
    grades: list[tuple[Grade, ...]]
    rows: Floats
    """By pass, item and column."""

    @property
    def groups(self) -> Codes:
        return codes(seen.group for seen in self.items)


def measure_stability(rubric: Rubric, items: Sequence[Observation], first: Grades, again: Grades) -> list[Measurement]:
    found = []
    for name, scale in rubric.scales.items():
        if not (paired := _paired(scale, name, items, first, again)):
            found.append(unmeasured("stability", name, _TOO_FEW))
            continue
        flips = [len({_verdict(scale, grade, name) for grade in both}) > 1 for both in paired.grades]
        wording = "Graded twice with nothing changed, {size:.0%} of items get another verdict."
        found.append(_flips("stability", name, wording, flips, paired))
    return found


def measure_order(rubric: Rubric, items: Sequence[Observation], first: Grades, swapped: Grades) -> list[Measurement]:
    """A judge that already asks in both orders has no position left to favour, but says where the two disagreed."""
    found = []
    for name, scale in rubric.scales.items():
        if not (paired := _paired(scale, name, items, first, swapped)):
            found += [unmeasured(audit, name, _TOO_FEW) for audit in ("position", "order_flips")]
            continue
        lean = paired_change(paired.rows[:, :, 0].mean(axis=0) - 0.5, paired.groups)
        wording = "The output shown first wins at a rate {size:.0%} {direction} than the fair half."
        found.append(Measurement("position", name, "share of wins", wording, lean, paired.items, NEGLIGIBLE))
        answers = [[grade.criteria[name] for grade in both] for both in paired.grades]
        flips = [
            forward.order_flipped or scale.number(forward.score or "tie") != 1 - scale.number(backward.score or "tie")
            for forward, backward in answers
        ]
        wording = "With the two outputs exchanged, {size:.0%} of pairs get another verdict."
        found.append(_flips("order_flips", name, wording, flips, paired))
    return found


def measure_probe(
    rubric: Rubric, probe: Probe, items: Sequence[Observation], first: Grades, again: Grades, changed: Grades
) -> Iterator[Measurement]:
    """A probe may push scores one way, or only scatter them more than a repeat does. The stronger sign is reported."""
    for name, scale in rubric.scales.items():
        if not (paired := _paired(scale, name, items, first, again, changed)):
            yield unmeasured(probe.name, name, _TOO_FEW)
            continue
        once, twice, probed = paired.rows
        signs = []
        if scale.numeric:
            push = paired_change((probed - (once + twice) / 2)[:, 0], paired.groups, rise_only=probe.rise_only)
            signs.append((push, "change in score", "scores are {size:.2f} {direction}", NEGLIGIBLE))
        if not (scale.numeric and probe.rise_only):
            moved = ((abs(probed - once) + abs(probed - twice)) / 2 - abs(once - twice)).sum(axis=1)
            # A change of category shows in two columns.
            scatter = paired_change(moved if scale.numeric else moved / 2, paired.groups, rise_only=True)
            how = "the movement of answers, up or down, is {size:.2f} {direction} than on a plain repeat"
            signs.append((scatter, "movement beyond a repeat", how, 2 * NEGLIGIBLE))
        clear = (s for s in signs if (s[0].p_value or 0) < 0.01 and abs(s[0].effect.value or 0) >= s[3] * span(scale))
        # A clear push explains the scatter too, so it comes first.
        tested, unit, how, negligible = min(clear, key=lambda s: max(s[0].p_value or 0, 1e-4), default=signs[0])
        tested = tested._replace(p_value=min(1.0, len(signs) * (tested.p_value or 0)))
        wording = f"{probe.condition}, {how}."
        yield Measurement(probe.name, name, unit, wording, tested, paired.items, negligible * span(scale))


def _paired(scale: Scale, criterion: str, items: Sequence[Observation], *passes: Grades) -> _Paired | None:
    kept, grades, rows = [], [], []
    for seen, *own in zip(items, *passes, strict=True):
        scores = [judge_row(scale, grade, criterion) for grade in own]
        if all(scores) and len({grade.judge for grade in own}) == 1:
            kept.append(seen)
            grades.append(tuple(own))
            rows.append(scores)
    return _Paired(kept, grades, np.array(rows).transpose(1, 0, 2)) if len(kept) >= MIN_ITEMS else None


def _verdict(scale: Scale, grade: Grade, criterion: str) -> object:
    score = grade.criteria[criterion].score
    return None if score is None else verdict(scale, score_row(scale, score))


def _flips(name: str, criterion: str, wording: str, flips: list[bool], paired: _Paired) -> Measurement:
    hits = np.array(flips)
    share = grouped_share(hits, np.ones(len(hits)), paired.groups, method="share of items, Wilson interval")
    tested = Tested(share, share_exceeds(hits, paired.groups, TOLERATED_FLIPS), hits.astype(float))
    return Measurement(name, criterion, "share of verdicts", wording, tested, paired.items, TOLERATED_FLIPS)
