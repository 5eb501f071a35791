"""Agreement by language, producing model and tag, each from its own reviews alone."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Literal

import numpy as np

from judge.calibration.agreement import Figures
from judge.calibration.reading import language_of
from judge.calibration.trust import FEWEST_ITEMS, UNKNOWN_LANGUAGE, verdict
from judge.core.estimate import Estimate
from judge.core.observation import Observation
from judge.core.report import Slice
from judge.language import normalise_language

MOST_SLICES = 20
"""Of models and of tags, the most reviewed. Tags can be as many as items."""
_FIGURES = ("kappa", "exact", "bias", "true_negative_rate", "true_positive_rate")


def _language(observation: Observation) -> str:
    language = language_of(observation)
    return normalise_language(language) if language else UNKNOWN_LANGUAGE


_NAMES: dict[Literal["language", "model", "tag"], Callable[[Observation], Iterable[str]]] = {
    "language": lambda observation: [_language(observation)],
    "model": lambda observation: {*filter(None, [observation.item.model, observation.item.model_b])},
    "tag": lambda observation: {*observation.item.tags},
}


class Slicer:
    """Sorts items into slices once, for all criteria. `frame` reveals the slices that nobody has reviewed."""

    def __init__(self, observations: Sequence[Observation], frame: Sequence[Observation]) -> None:
        self._members: dict[tuple[Literal["language", "model", "tag"], str], list[int]] = {}
        self.left_out = 0
        for by, names in _NAMES.items():
            members = defaultdict(list, {name: list[int]() for seen in frame for name in names(seen)})
            for index, observation in enumerate(observations):
                for name in names(observation):
                    members[name].append(index)
            ranked = sorted(members.items(), key=lambda entry: (-len(entry[1]), entry[0]))
            shown = ranked if by == "language" else ranked[:MOST_SLICES]
            self._members |= {(by, name): indices for name, indices in shown if list(members) != [UNKNOWN_LANGUAGE]}
            self.left_out += len(ranked) - len(shown)

    def slices(self, raw: Figures, calibrated: Figures | None, *, served: set[str | None]) -> list[Slice]:
        """`served` holds the languages whose grades carry calibrated scores."""
        found = []
        for (by, name), members in self._members.items():
            own = _within(raw, members)
            items = own.comparison.items
            reason = f"Too few to tell: {items} reviewed, and {FEWEST_ITEMS} are needed."
            too_few = Estimate.undefined(reason, method="slice", n=len(own.comparison.score))
            figures = {figure: too_few if items < FEWEST_ITEMS else own[figure] for figure in _FIGURES}
            judged = None
            if by == "language":
                serving = bool(served) if name == UNKNOWN_LANGUAGE else name in served
                judged = verdict(own, _within(calibrated, members) if calibrated else None, serving=serving)
            found.append(Slice(by=by, name=name, items=items, too_few=items < FEWEST_ITEMS, verdict=judged, **figures))
        return found


def _within(figures: Figures, members: list[int]) -> Figures:
    inside = np.isin(figures.reviewed.ratings.items, members)
    return figures if inside.all() else Figures(figures.reviewed.where(inside))
