"""How often the intervals of agreement cover the truth, and how long a report takes.

python -m benchmarks.agreement DATA_FOLDER
"""

import argparse
import time
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
from sklearn.metrics import cohen_kappa_score

from benchmarks.datasets import Task, reviewed_once, tasks
from judge.calibration.agreement import Figures
from judge.calibration.comparison import Comparison, Sample
from judge.calibration.report import Evidence, build_report

FIGURES = ("kappa", "alpha", "spearman", "bias", "exact", "true_negative_rate", "true_positive_rate")
DESIGNS = ("20 items", "50 items", "200 items", "50 items, unequal chances", "15 whole groups")


def draw(whole: Comparison, design: str, rng: np.random.Generator) -> Comparison:
    """Reviews drawn with replacement from all of a task's, whose own agreement is the truth."""
    size, ratings = int(design.split()[0]), whole.ratings
    if "groups" in design:
        members = [np.flatnonzero(ratings.groups == group) for group in rng.choice(np.unique(ratings.groups), size)]
        sample = whole.where(np.concatenate(members))
        groups = np.repeat(np.arange(size), [len(rows) for rows in members])
        return replace(sample, ratings=replace(sample.ratings, groups=groups))
    chances = np.where(whole.score < np.median(whole.score), 3.0, 1.0) if "unequal" in design else ratings.weights
    rows = rng.choice(len(chances), size, p=chances / chances.sum())
    sample, own = whole.where(rows), np.arange(size)
    return replace(sample, ratings=replace(sample.ratings, items=own, groups=own, weights=1 / chances[rows]))


def coverage(task: Task, design: str, samples: int) -> dict[str, float]:
    """Among the samples in which the figure has an interval."""
    observations, rng = task.observations(panel=False), np.random.default_rng(list(task.name.encode()))
    whole = Comparison.of(Sample(observations, [1.0] * len(observations)), task.criterion, task.scale)
    truth, covered = Figures(whole), defaultdict(list)
    for _ in range(samples):
        figures = Figures(draw(whole, design, rng))
        for name in FIGURES:
            if figures[name].low is not None:
                covered[name].append(figures[name].low <= truth[name].value <= figures[name].high)
    return {name: float(np.mean(hits)) for name, hits in covered.items()}


def print_timings(task: Task) -> None:
    """The yardstick is the usual recipe for one interval: scikit-learn's kappa on each of 1,000 resamples."""
    dataset, rng = task.dataset, np.random.default_rng(0)
    frame = task.observations(panel=False)
    for reviews in (200, 200, 5000):  # The first run also pays for imports.
        chosen = rng.permutation(len(frame))[: reviews // len(dataset.rubric.criteria)]
        labelled = [reviewed_once(frame[index], rng) for index in chosen]
        start = time.process_time()
        build_report(Evidence(rubric=dataset.rubric, labelled=labelled, frame=frame, population=len(frame)))
        ours, start = time.process_time() - start, time.process_time()
        for _ in range(100):
            cohen_kappa_score(*rng.integers(1, 6, (2, len(labelled))), weights="quadratic")
        loop = (time.process_time() - start) * 10
        print(f"{dataset.name}, {reviews:,} reviews: {ours:.2f} CPU-s, {ours / loop:.2f} of one looped kappa interval")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--samples", type=int, default=400)
    arguments = parser.parse_args()
    found = tasks(arguments.folder)
    print(f"Coverage of 95% intervals: mean (worst) of {len(found)} tasks, {arguments.samples} samples each")
    print("| Sample |", " | ".join(FIGURES), "|")
    for design in DESIGNS:
        rates = [coverage(task, design, arguments.samples) for task in found]
        by_figure = [[own[name] for own in rates if name in own] for name in FIGURES]
        print(f"| {design} |", " | ".join(f"{np.mean(own):.3f} ({min(own):.2f})" for own in by_figure), "|", flush=True)
    print_timings(max(found, key=lambda task: len(task.dataset.items)))


if __name__ == "__main__":
    main()
