"""A measured effect, and the one place where measurements become audits and are flagged."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from judge.core.audit import Audit, AuditExample
from judge.core.estimate import Estimate
from judge.core.observation import Observation
from judge.stats.bias import Tested, significant

FALSE_FLAGS = 0.05
"""The chance that a run flags anything in a judge that has no such fault."""
NEGLIGIBLE = 0.025
"""A share of the scale: a tenth of a level from 1 to 5."""
MIN_ITEMS = 10
_EXAMPLES = 3


@dataclass(frozen=True)
class Measurement:
    name: str
    criterion: str
    unit: str
    wording: str
    """A sentence with a place for `size`, and optionally `direction`."""
    tested: Tested
    items: Sequence[Observation]
    negligible: float


def unmeasured(name: str, criterion: str, reason: str) -> Measurement:
    tested = Tested(Estimate.undefined(reason, method="not measured"), None, np.zeros(0))
    return Measurement(name, criterion, "", "", tested, [], 0)


def to_audits(measurements: Sequence[Measurement]) -> list[Audit]:
    p_values = [m.tested.p_value for m in measurements if m.tested.p_value is not None]
    sure = iter(significant(p_values, FALSE_FLAGS))
    return [_audit(m, m.tested.p_value is not None and next(sure)) for m in measurements]


def _audit(measured: Measurement, sure: bool) -> Audit:
    effect, p_value, by_item = measured.tested
    if effect.value is None:
        summary = f"Not measured. {effect.reason}"
        return Audit(name=measured.name, criterion=measured.criterion, effect=effect, summary=summary)
    flagged = sure and abs(effect.value) >= measured.negligible
    fact = measured.wording.format(size=abs(effect.value), direction="higher" if effect.value >= 0 else "lower")
    verdict = "That needs attention." if flagged else "That is too small to matter." if sure else "No fault is shown."
    strength = by_item * (1 if effect.value >= 0 else -1)
    examples = [
        AuditExample(item_id=seen.item.item_id or seen.content_hash, content_hash=seen.content_hash, effect=by_item[at])
        for at in np.argsort(-strength, kind="stable")[:_EXAMPLES]
        if strength[at] > 1e-9 and (seen := measured.items[at])
    ]
    return Audit(
        name=measured.name,
        criterion=measured.criterion,
        effect=effect,
        unit=measured.unit,
        flagged=flagged,
        p_value=p_value,
        summary=f"{fact} {verdict}",
        examples=examples,
    )
