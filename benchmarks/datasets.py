"""Public sets of human ratings with recorded judge outputs, read into the product's own values.

A set is a folder with `meta.json` (its `scales`), `items.jsonl.gz`, `human.csv.gz` and `judge.jsonl.gz`.
"""

import csv
import gzip
import json
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from judge.core.grade import CriterionGrade, Grade
from judge.core.item import ItemFacts
from judge.core.observation import Observation
from judge.core.review import Review
from judge.core.rubric import Rubric
from judge.core.scale import Scale, level_key
from judge.grading.panel import combine

PANELS = {
    "summeval": ("gpt-4o-mini/logprobs", "qwen2.5-72b/logprobs", "gemini_pro"),
    "hanna": ("ChatGPT/prompt1", "Beluga-13B/prompt1", "Mistral-7B/prompt1"),
    "llm_rubric": ("gpt-3.5-turbo-16k",),
}
PASS_AT = {"summeval": 4, "hanna": 3, "llm_rubric": 3}
TASK_CRITERIA = {"llm_rubric": ("Q0",), "llmbar": ()}
"""Sets in which not every criterion is a task."""

Row = dict[str, Any]


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    name: str
    meta: Row
    rubric: Rubric
    items: dict[str, Row]
    """The rows of `items.jsonl.gz`, by id."""
    reviews: dict[str, list[Review]]
    """Every human rating, by item id."""
    recorded: dict[str, dict[str, dict[str, list[Row]]]]
    """The rows of `judge.jsonl.gz`, by judge, item id and criterion. A pair has a row for each order."""

    @property
    def panel(self) -> tuple[str, ...]:
        """The first is the single judge. By default, the most complete run of each of three models."""
        if self.name in PANELS:
            return PANELS[self.name]
        by_model: dict[str, str] = {}
        for judge in sorted(self.recorded, key=lambda judge: -len(self.recorded[judge])):
            by_model.setdefault(judge.partition("/")[0], judge)
        return tuple(by_model.values())[:3]

    def grade(self, judges: Sequence[str], item_id: str) -> Grade | None:
        """One judge's raw grade, or the panel's where several are named. None if none of them saw the item."""
        grades = [self._own_grade(judge, item_id) for judge in judges if item_id in self.recorded[judge]]
        return combine(self.rubric, grades) if grades else None

    def observations(self, judges: Sequence[str], *, grouped: bool = True) -> list[Observation]:
        """Each item that was graded and rated, with all its ratings. Without `grouped`, each is its own group."""
        return [
            Observation(
                item=ItemFacts(
                    item_id=item_id,
                    group=row.get("group", item_id) if grouped else item_id,
                    model=row.get("producer"),
                    language=row.get("language", "en"),
                    occurred_at="2025-01-01",
                ),
                content_hash=item_id,
                grade=grade,
                reviews=self.reviews[item_id],
            )
            for item_id, row in self.items.items()
            if item_id in self.reviews and (grade := self.grade(judges, item_id))
        ]

    def _own_grade(self, judge: str, item_id: str) -> Grade:
        rows = self.recorded[judge][item_id]
        return Grade(
            item_id=item_id,
            content_hash=item_id,
            rubric=self.rubric.name,
            rubric_version=self.rubric.version,
            judge=judge,
            language=self.items[item_id].get("language", "en"),
            criteria={name: _answer(scale, rows.get(name, [])) for name, scale in self.rubric.scales.items()},
        )


@dataclass(frozen=True)
class Task:
    dataset: Dataset
    criterion: str

    @property
    def name(self) -> str:
        return f"{self.dataset.name}/{self.criterion}"

    @property
    def scale(self) -> Scale:
        return self.dataset.rubric.scales[self.criterion]

    def observations(self, *, panel: bool, grouped: bool = True) -> list[Observation]:
        """The items with a judge's score and a human rating for this criterion."""
        return [
            observation
            for observation in _observations(self.dataset, panel, grouped)
            if observation.grade.criteria[self.criterion].score is not None and self.ratings(observation)
        ]

    def ratings(self, observation: Observation) -> list[float]:
        return [self.scale.number(review.score) for review in observation.reviews if review.criterion == self.criterion]


def tasks(folder: Path | str) -> list[Task]:
    """The tasks of one set, or of every set in a folder. Categories have no mean, so they are not tasks."""
    folder = Path(folder)
    found = [load(meta.parent) for meta in sorted([*folder.glob("meta.json"), *folder.glob("*/meta.json")])]
    if not found:
        raise SystemExit(f"{folder} holds no data set: expected a meta.json in it or in its subfolders")
    return [
        Task(dataset, name)
        for dataset in found
        for name in TASK_CRITERIA.get(dataset.name, dataset.rubric.criteria)
        if dataset.rubric.scales[name].numeric
    ]


def reviewed_once(observation: Observation, rng: np.random.Generator, criterion: str | None = None) -> Observation:
    """A simulated review: all the answers of one of the item's raters, among those who rated `criterion`."""
    raters = sorted({review.reviewer for review in observation.reviews if criterion in (None, review.criterion)})
    rater = raters[rng.integers(len(raters))]
    reviews = [review for review in observation.reviews if review.reviewer == rater]
    return Observation(observation.item, observation.content_hash, observation.grade, reviews, observation.draw)


@cache
def load(folder: Path | str) -> Dataset:
    folder = Path(folder)
    meta = json.loads((folder / "meta.json").read_text(encoding="utf-8"))
    name = meta.get("name", folder.name)
    rubric = _rubric(name, meta["scales"])
    reviews = defaultdict(list)
    for row in csv.DictReader(_lines(folder / "human.csv.gz")):
        scale = rubric.scales[row["criterion"]]
        score = scale.nearest(scale.read_score(row["score"]))
        reviews[row["item_id"]].append(
            Review(item_id=row["item_id"], reviewer=row["rater"], criterion=row["criterion"], score=score)
        )
    recorded: dict[str, dict[str, dict[str, list[Row]]]] = defaultdict(lambda: defaultdict(dict))
    for row in map(json.loads, _lines(folder / "judge.jsonl.gz")):
        recorded[row["judge"]][str(row["item_id"])].setdefault(row["criterion"], []).append(row)
    items = {str(row["id"]): row for row in map(json.loads, _lines(folder / "items.jsonl.gz"))}
    return Dataset(name, meta, rubric, items, dict(reviews), {judge: dict(rows) for judge, rows in recorded.items()})


@cache
def _observations(dataset: Dataset, panel: bool, grouped: bool) -> list[Observation]:
    return dataset.observations(dataset.panel if panel else dataset.panel[:1], grouped=grouped)


def _lines(path: Path) -> Iterator[str]:
    with gzip.open(path, "rt", encoding="utf-8", newline="") as file:
        yield from file


def _rubric(name: str, scales: dict[str, Row]) -> Rubric:
    criteria: dict[str, Row] = {criterion: {"question": criterion} for criterion in scales}
    for criterion, scale in scales.items():
        levels = scale.get("levels", [False, True])
        if scale["kind"] == "ordinal":
            above_the_middle = math.floor((min(levels) + max(levels)) / 2) + 1
            criteria[criterion]["levels"] = {level: str(level) for level in levels}
            criteria[criterion]["pass_at"] = PASS_AT.get(name, above_the_middle)
        elif scale["kind"] != "pairwise" and {str(level).lower() for level in levels} not in (
            {"0", "1"},
            {"false", "true"},
            {"no", "yes"},
        ):
            criteria[criterion]["labels"] = {str(level): str(level) for level in levels}
    return Rubric(name=name, criteria=criteria, compare=any(scale["kind"] == "pairwise" for scale in scales.values()))


def _answer(scale: Scale, rows: list[Row]) -> CriterionGrade:
    """Scores are clipped to the scale, and a pair whose verdict changes with the order is a tie."""
    rows = [row for row in rows if row["score"] is not None]
    if not rows:
        return CriterionGrade(unscored="error")
    written = rows[0]["score"]
    score = scale.read_score(np.clip(written, *scale.bounds) if scale.kind == "ordinal" else written)
    if flipped := scale.kind == "pair" and len({row["score"] for row in rows}) > 1:
        score = "tie"
    probabilities = expected = None
    if rows[0].get("probs") and not flipped:
        total = sum(rows[0]["probs"].values())
        probabilities = {level_key(scale.read(level)): mass / total for level, mass in rows[0]["probs"].items()}
    if scale.numeric:
        expected = scale.expected(probabilities) if probabilities else scale.number(score)
    return CriterionGrade(
        score=score, expected=expected, probabilities=probabilities, method="imported", order_flipped=flipped
    )
