"""How well do 50 reviews estimate a week of 3,000 outputs?

python -m benchmarks.weekly_estimate DATA_FOLDER [--weeks 5000] [--scenario stated ...]
"""

import argparse
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np
from ppi_py import ppi_mean_ci
from scipy.stats import t as student

from benchmarks.datasets import Task, reviewed_once, tasks
from judge.calibration.fit import fit
from judge.calibration.frame import describe
from judge.calibration.quality import round_quality
from judge.calibration.rounds import draw_described
from judge.core.base import now
from judge.core.item import ItemFacts
from judge.core.observation import Observation
from judge.core.round import Round

WEEK, SIZE, WEEKS_PER_FIT = 3000, 50, 50
FIGURES = ("mean", "pass_rate")
# A week holds some items twice, so its items are named by their place in it.
PLACES = [Observation(ItemFacts(item_id=str(place)), str(place), None) for place in range(WEEK)]


@dataclass(frozen=True)
class Scenario:
    earlier: int = 200
    """Labels that the calibration is fitted on."""
    apart: bool = False
    """Whole groups are labelled, and weeks are drawn from the other groups."""
    done: int = SIZE
    shared: bool = True
    """One round serves all of a set's criteria. Otherwise each task has its own."""
    producers: bool = True


SCENARIOS = {
    "stated": Scenario(),
    "strict": Scenario(apart=True),
    "one-criterion": Scenario(shared=False),
    "no-producers": Scenario(producers=False),
    "first-week": Scenario(earlier=0),
    "half-done": Scenario(apart=True, done=SIZE // 2),
}
Result = tuple[float, float, float]
"""An estimate and the ends of its interval."""


class Ratings:
    """One task's human ratings and judge scores, a row for each item."""

    def __init__(self, task: Task, items: Sequence[Observation]) -> None:
        self.task = task
        self.reviews = [
            [
                review.model_copy(update={"round_id": "week"})
                for review in seen.reviews
                if review.criterion == task.criterion
            ]
            for seen in items
        ]
        self.counts = np.array([len(given) for given in self.reviews])
        answers = [seen.grade.criteria[task.criterion] for seen in items]
        self.judged = np.array([answer.expected for answer in answers])
        self.values = {}
        for figure, worth in zip(FIGURES, (task.scale.number, task.scale.passes), strict=True):
            if figure == "mean" or task.scale.gates:
                self.values[figure] = np.full((len(items), self.counts.max()), np.nan)
                for row, given in zip(self.values[figure], self.reviews, strict=True):
                    row[: len(given)] = [worth(review.score) for review in given]
        self.truth = {figure: np.nanmean(values, axis=1) for figure, values in self.values.items()}
        self.noise = {figure: np.nanvar(values, axis=1) for figure, values in self.values.items()}

    def plain_error(self, figure: str, week: np.ndarray, count: int) -> float:
        """The exact mean squared error of a plain mean of `count` random reviews."""
        between = self.truth[figure][week].var(ddof=1) * (1 - count / WEEK)
        return (between + self.noise[figure][week].mean()) / count


def split(items: Sequence[Observation], scenario: Scenario, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """The rows labelled earlier, and those that weeks are drawn from."""
    if not scenario.apart:
        return rng.permutation(len(items))[: scenario.earlier], np.arange(len(items))
    _, groups = np.unique([seen.item.group for seen in items], return_inverse=True)
    labelled = np.argsort(rng.permutation(groups.max() + 1)[groups], kind="stable")[: scenario.earlier]
    return labelled, np.flatnonzero(~np.isin(groups, groups[labelled]))


def simulate(together: Sequence[Task], scenario: Scenario, weeks: int) -> Iterator[tuple[str, str, str, object]]:
    """Task, figure, method and its result less the truth, for tasks that share their rounds."""
    rubric, rng = together[0].dataset.rubric, np.random.default_rng(list(together[0].name.encode()))
    usable = [task.observations(panel=True, grouped=scenario.apart) for task in together]
    in_all = set.intersection(*({seen.content_hash for seen in found} for found in usable))
    items = [seen for seen in usable[0] if seen.content_hash in in_all]
    if not scenario.producers:
        items = [replace(seen, item=seen.item.model_copy(update={"model": None})) for seen in items]
    rated = [Ratings(task, items) for task in together]
    judge = items[0].grade.judge

    for number in range(weeks):
        if number % WEEKS_PER_FIT == 0:
            labelled, pool = split(items, scenario, rng)
            earlier = [reviewed_once(items[row], rng, together[0].criterion) for row in labelled]
            calibrations = {judge: fit(rubric, judge, earlier)} if earlier else {}
            frame = describe(rubric, items, calibrations, None if scenario.shared else [together[0].criterion])
        week = rng.choice(pool, WEEK)
        seed = rng.integers(2**32).item()
        draws, design = draw_described(PLACES, frame.take(week), population=WEEK, size=SIZE, seed=seed)
        names = {"id": "week", "name": "week", "rubric": rubric.name, "rubric_version": rubric.version}
        drawn = Round(**names, source="production", population=WEEK, items=draws, design=design, opened_at=now())
        for ratings in rated:
            for figure, method, result in (
                *ours(ratings, drawn, week, scenario.done, rng),
                *peers(ratings, week, scenario.done, rng),
            ):
                yield ratings.task.name, figure, method, np.subtract(result, ratings.truth[figure][week].mean())
            for figure in ratings.values:
                yield ratings.task.name, figure, "plain error", ratings.plain_error(figure, week, scenario.done)


def ours(
    ratings: Ratings, drawn: Round, week: np.ndarray, done: int, rng: np.random.Generator
) -> Iterator[tuple[str, str, Result]]:
    places = [int(draw.item_id) for draw in drawn.items[:done]]
    raters = rng.integers(ratings.counts[week[places]])
    answered = [
        Observation(PLACES[place].item, str(place), None, [ratings.reviews[week[place]][rater]])
        for place, rater in zip(places, raters, strict=True)
    ]
    quality = round_quality(ratings.task.dataset.rubric, ratings.task.criterion, drawn, answered)
    for figure in ratings.values:
        estimate = getattr(quality, figure)
        yield figure, "Rounds", (estimate.value, estimate.low, estimate.high)


def peers(ratings: Ratings, week: np.ndarray, done: int, rng: np.random.Generator) -> Iterator[tuple[str, str, Result]]:
    """The week is in random order, so its first items are a simple random sample."""
    sample, rest = week[:done], week[done:]
    raters = rng.integers(ratings.counts[sample])
    for figure, values in ratings.values.items():
        labels = values[sample, raters]
        half = student.ppf(0.975, done - 1) * labels.std(ddof=1) / np.sqrt(done)
        yield figure, "Reviews alone", (labels.mean(), labels.mean() - half, labels.mean() + half)
        low, high = np.ravel(ppi_mean_ci(labels, ratings.judged[sample], ratings.judged[rest], alpha=0.05))
        yield figure, "PPI++", ((low + high) / 2, low, high)


def scores(results: dict[str, list], method: str) -> tuple[float, float, float]:
    """Label worth, coverage and width against reviews alone."""
    error, low, high = np.transpose(results[method])
    _, plain_low, plain_high = np.transpose(results["Reviews alone"])
    worth = np.mean(results["plain error"]) / np.mean(error**2)
    return worth, np.mean((low <= 1e-12) & (high >= -1e-12)), np.mean(high - low) / np.mean(plain_high - plain_low)


def report(results: dict[str, dict[str, dict[str, list]]]) -> None:
    print("| Figure | Method | Label worth | Coverage | Worst task | Width |\n|---|---|---|---|---|---|")
    for figure, by_task in results.items():
        for method in ("Reviews alone", "PPI++", "Rounds"):
            worth, coverage, width = np.transpose([scores(found, method) for found in by_task.values()])
            summary = np.exp(np.log(worth).mean()), coverage.mean(), coverage.min(), width.mean()
            print(f"| {figure} | {method} | " + " | ".join(f"{cell:.3f}" for cell in summary) + " |")
    print("\n| Rounds, by task | " + " | ".join(f"{figure}: worth, coverage, width" for figure in results) + " |")
    print("|---" * (1 + len(results)) + "|")
    for task in results["mean"]:
        cells = [scores(by_task[task], "Rounds") if task in by_task else () for by_task in results.values()]
        print(f"| {task} | " + " | ".join(", ".join(f"{part:.3f}" for part in cell) for cell in cells) + " |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("--weeks", type=int, default=5000)
    parser.add_argument("--scenario", nargs="+", choices=SCENARIOS, default=["stated", "strict"])
    arguments = parser.parse_args()
    found = tasks(arguments.folder)
    for name in arguments.scenario:
        scenario, started = SCENARIOS[name], time.process_time()
        results = defaultdict(lambda: defaultdict(lambda: defaultdict(list)))
        for _, together in groupby(found, key=lambda task: task.dataset.name if scenario.shared else task.name):
            for task, figure, method, result in simulate(list(together), scenario, arguments.weeks):
                results[figure][task][method].append(result)
        print(f"\n## {name}: {arguments.weeks} weeks, {time.process_time() - started:.0f} CPU-seconds\n")
        report(results)


if __name__ == "__main__":
    main()
