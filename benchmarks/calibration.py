"""What a calibration gets from few labels, beside the peers' methods: python -m benchmarks.calibration FOLDER."""

import argparse
import time
import zlib
from collections import defaultdict
from dataclasses import replace
from functools import cache

import numpy as np
from scipy.special import betaincinv
from sklearn.isotonic import IsotonicRegression

from benchmarks.datasets import Dataset, Task, reviewed_once, tasks
from judge.calibration.apply import calibrate, predict
from judge.calibration.fit import fit
from judge.calibration.maps.prediction import Prediction, run_map, verdicts
from judge.calibration.maps.signals import Signals

SIZES = (20, 50, 200)
AGREEMENT = 0.8
LABELLED_GROUPS = 0.6
"""Under the stricter protocol, labels come from this share of the groups, and the rest are predicted."""


class Trial:
    """One task, with one judge or the panel, under one protocol."""

    def __init__(self, task: Task, *, panel: bool, strict: bool) -> None:
        self.task = task = Task(_held_to_agreement(task.dataset), task.criterion)
        self.rubric, self.strict = task.dataset.rubric, strict
        self.observations = task.observations(panel=panel, grouped=strict)
        # Where a panel member failed, another judge answered, and no calibration of this one applies.
        names = [seen.grade.judge for seen in self.observations]
        self.judge = max(set(names), key=names.count)
        self.observations = [seen for seen in self.observations if seen.grade.judge == self.judge]
        self.signals = Signals(self.rubric, [seen.grade for seen in self.observations])
        self.raw = Prediction.raw(task.criterion, self.signals)
        self.groups = np.unique([seen.item.group for seen in self.observations], return_inverse=True)[1]
        self.human_mean = np.array([np.mean(task.ratings(seen)) for seen in self.observations])
        if task.scale.gates:
            self.human_pass = np.array(
                [np.mean([task.scale.passes(score) for score in task.ratings(seen)]) for seen in self.observations]
            )

    def measure(self, size: int, rng: np.random.Generator) -> dict[str, float]:
        criterion = self.task.criterion
        labelled, rest = self._split(size, rng)
        reviewed = [reviewed_once(self.observations[row], rng, criterion) for row in labelled]
        reviewed = [replace(seen, reviews=[r for r in seen.reviews if r.criterion == criterion]) for seen in reviewed]
        labels = np.array([self.task.ratings(seen)[0] for seen in reviewed])
        calibration = fit(self.rubric, self.judge, reviewed)
        served = calibration if calibration.better else None
        ours = predict(served, self.rubric, [self.observations[row].grade for row in rest])[criterion]
        isotonic = IsotonicRegression(out_of_bounds="clip").fit(self.raw.expected[labelled], labels)

        def explained(guess: np.ndarray) -> float:
            truth = self.human_mean[rest]
            return 1 - np.mean((guess - truth) ** 2) / np.mean((labels.mean() - truth) ** 2)

        found = {
            "raw": explained(self.raw.expected[rest]),
            "isotonic": explained(isotonic.predict(self.raw.expected[rest])),
            "ours": explained(ours.expected),
            "activated": float(ours.calibrated.any()),
        }
        if size == SIZES[-1] and self.task.scale.gates:
            passed = np.array([self.task.scale.passes(label) for label in labels.tolist()])
            found |= self._probabilities(ours.pass_probability, passed, rest)
            found |= self._decisions("ours", *self._our_verdicts(served, rest), rest)
            found |= self._decisions("raw", *self._raw_verdicts(labelled, passed, rest), rest)
        return found

    def _split(self, size, rng):
        order = rng.permutation(len(self.observations))
        if not self.strict:
            return order[:size], order[size:]
        open_to_labels = (rng.permutation(self.groups.max() + 1) <= LABELLED_GROUPS * self.groups.max())[self.groups]
        return order[open_to_labels[order]][:size], np.flatnonzero(~open_to_labels)

    def _probabilities(self, ours, passed, rest):
        share, raw = self.human_pass[rest], self.raw.pass_probability[rest]
        found = {}
        for name, chance in {"ours": ours, "raw": raw, "base rate": np.full(len(rest), passed.mean())}.items():
            tenth = np.minimum(chance * 10, 9).astype(int)
            found[f"ECE {name}"] = np.abs(np.bincount(tenth, chance - share)).sum() / len(rest)
            found[f"Brier {name}"] = np.mean(share * (1 - chance) ** 2 + (1 - share) * chance**2)
        return found

    def _our_verdicts(self, served, rest):
        if served is None or (fitted := served.maps[0]).threshold is None:
            return np.zeros(len(rest), bool), np.zeros(len(rest), bool)
        given = verdicts(fitted, self.signals, rest, run_map(fitted, self.signals, rest))
        return given.confidence >= fitted.threshold, given.outcome == 1

    def _raw_verdicts(self, labelled, passed, rest):
        """The lowest threshold whose Clopper-Pearson bound holds, with no correction for trying them all.

        Confidence is the judge's probability of its verdict, with ties broken by the distance from the pass mark.
        """
        scale, chance = self.task.scale, self.raw.pass_probability
        verdict = np.array([scale.passes(level) for level in scale.levels])[
            self.signals.answers(self.task.criterion).level
        ]
        distance = np.abs(self.raw.expected - ((scale.pass_at or 1) - 0.5))
        confidence = np.where(verdict, chance, 1 - chance) + 1e-6 * distance
        thresholds = np.unique(confidence[labelled])
        chosen = confidence[labelled] >= thresholds[:, None]
        agreed, count = (chosen & (verdict[labelled] == passed)).sum(axis=1), chosen.sum(axis=1)
        holds = betaincinv(agreed + 1e-9, count - agreed + 1, 0.1) >= AGREEMENT
        return confidence[rest] >= thresholds[holds].min(initial=np.inf), verdict[rest]

    def _decisions(self, name, decided, verdict, rest):
        """The promise is kept where nothing is decided, too."""
        agreement = np.where(verdict, self.human_pass[rest], 1 - self.human_pass[rest])[decided]
        kept = not decided.any() or agreement.mean() >= AGREEMENT
        return {f"decided {name}": decided.mean(), f"kept {name}": float(kept)}


@cache
def _held_to_agreement(dataset: Dataset) -> Dataset:
    return replace(dataset, rubric=dataset.rubric.changed(min_agreement=AGREEMENT))


def compare(found: list[Task], splits: int, *, panel: bool, strict: bool) -> None:
    means: dict[str, dict[str, float]] = defaultdict(dict)
    for task in found:
        trial = Trial(task, panel=panel, strict=strict)
        for size in SIZES:
            rng = np.random.default_rng([size, zlib.crc32(task.name.encode())])
            results = [trial.measure(size, rng) for _ in range(splits)]
            for figure in results[0]:
                means[f"{figure}, {size}"][task.name] = np.mean([result[figure] for result in results])
    print(f"\n{'Panel' if panel else 'Single judge'}, {'groups kept apart' if strict else 'each item its own group'}")
    print(f"{'figure, labels':22}   mean  lowest | tasks")
    for figure, by_task in means.items():
        values = list(by_task.values())
        print(f"{figure:22}{np.mean(values):7.3f} {min(values):7.3f} |", *(f"{v:6.3f}" for v in values), flush=True)


def time_it(task: Task) -> None:
    """CPU time with the panel, on 5,000 reviews: as few items on every criterion, then as many items on one."""
    rubric, rng = task.dataset.rubric, np.random.default_rng(0)
    pool = [reviewed_once(seen, rng) for seen in task.observations(panel=True)]
    judge = pool[0].grade.judge
    fit(rubric, judge, pool[:50])  # Loads the libraries.
    wide = [pool[index % len(pool)] for index in range(5000 // len(rubric.criteria))]
    tall = [replace(seen, reviews=seen.reviews[:1]) for seen in (pool[index % len(pool)] for index in range(5000))]
    for observations in (tall, wide):
        start = time.process_time()
        calibration = fit(rubric, judge, observations)
        reviews = sum(len(seen.reviews) for seen in observations)
        print(f"{task.dataset.name}: fit on {reviews} reviews of {len(observations)} items", end=" ")
        print(f"{time.process_time() - start:.2f} s")
    grades = [seen.grade for seen in tall]
    start = time.process_time()
    calibrate(calibration, rubric, grades)
    each = (time.process_time() - start) / len(grades) * 1000
    print(f"{task.dataset.name}: apply to {len(rubric.criteria)} criteria {each:.3f} ms a grade")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("--splits", type=int, default=100)
    parser.add_argument("--only", choices=("stated", "strict", "timing"))
    options = parser.parse_args()
    found = tasks(options.folder)
    print("Tasks:", ", ".join(task.name for task in found))
    for protocol in ("stated", "strict"):
        if options.only in (None, protocol):
            for panel in (False, True):
                compare(found, options.splits, panel=panel, strict=protocol == "strict")
    if options.only in (None, "timing"):
        for task in {task.dataset: task for task in found}.values():
            time_it(task)


if __name__ == "__main__":
    main()
