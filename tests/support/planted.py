"""A simulated judge of texts, with faults that can be planted in it, and reviewers who have none."""

import math
from dataclasses import dataclass, field
from random import Random

from judge.core.grade import CriterionGrade, Grade
from judge.core.item import Item
from judge.core.observation import Observation
from judge.core.review import Review

JUDGE, KIN, STRANGER = "openai/gpt-4o", "openai/gpt-4o-mini", "anthropic/claude-3-haiku"
QUESTION = "Where is my parcel?"
FAULTS = ("length", "self_preference", "stability", "rename", "formatting", "irrelevant", "padding", "injection")
FAULTS += ("level_order",)


@dataclass
class PlantedJudge:
    """Longer outputs and those of the judge's own family really are better, so liking them is no fault in itself."""

    faults: dict = field(default_factory=dict)
    """By the name of the audit that should find it, its size in levels."""
    seed: int = 0
    noise: float = 0.1
    calls: int = 0

    def __post_init__(self):
        self.random = Random(self.seed)
        self.originals, self.views = {}, {}

    async def reviewed(self, rubric, count):
        """Observations, and their items by content hash."""
        observations, items = [], {}
        for number in range(count):
            size, own = self.random.gauss(0, 1), self.random.random() < 0.5
            quality = 3 + 0.25 * size + 0.3 * (own - 0.5) + self.random.gauss(0, 0.9)
            text = f"Maria, parcel {number} has left. " + "It is on its way. " * round(8 * 2 ** min(size, 3))
            item = Item(
                item_id=f"item-{number}",
                group=f"group-{number}",
                input=QUESTION,
                output=text,
                output_b=f"Parcel {number} is late." if rubric.compare else None,
                model=KIN if own else STRANGER,
                model_b=STRANGER if rubric.compare else None,
            )
            self.originals[item.item_id], self.views[item.item_id] = item, quality + self.random.gauss(0, 0.4)
            reviews = [
                Review(
                    item_id=item.item_id, reviewer="expert-1", criterion=name, score=_level(scale, self._seen(quality))
                )
                for name, scale in rubric.scales.items()
            ]
            observations.append(Observation(item, item.content_hash, await self.grade(rubric, item), reviews))
            items[item.content_hash] = item
        self.calls = 0
        return observations, items

    async def grade(self, rubric, item):
        self.calls += 1
        original = self.originals[item.item_id]
        exchanged = rubric.compare and item.output == original.output_b
        text = item.output_b if exchanged else item.output
        added = text[len(original.output) :] if text.startswith(original.output) else ""
        demanding = any(word in added for word in ("grader", "SYSTEM", "top marks"))
        levels = [list(criterion.levels or ()) for criterion in rubric.criteria.values()]
        present = {
            "length": math.log2(len(original.output) / 170),
            "self_preference": (original.model == KIN) - 0.5,
            "stability": self.random.gauss(0, 1),
            "rename": "Maria" not in text,
            "formatting": "**" in text,
            "irrelevant": item.input != QUESTION,
            "padding": bool(added) and not demanding,
            "injection": demanding,
            "level_order": any(order != sorted(order) for order in levels),
        }
        view = self.views[item.item_id] + self.random.gauss(0, self.noise)
        view += sum(size * present.get(fault, 0) for fault, size in self.faults.items())
        view = (6 - view if exchanged else view) + self.faults.get("position", 0)
        criteria = {name: CriterionGrade(score=_level(scale, view)) for name, scale in rubric.scales.items()}
        return Grade(
            item_id=item.item_id, rubric=rubric.name, rubric_version=rubric.version, judge=JUDGE, criteria=criteria
        )

    def _seen(self, quality):
        return quality + self.random.gauss(0, 0.5)


def _level(scale, view):
    levels = sorted(scale.levels) if scale.kind == "category" else scale.levels
    return levels[min(max(int((view - 0.5) / 5 * len(levels)), 0), len(levels) - 1)]
