"""Replay recorded variants of one model's prompt as rubric trials: python -m benchmarks.trials DATA_FOLDER

Every ordered pair of one model's recorded runs is an active version and a candidate. The truth is each run's
correlation with the raters' mean over the whole set; the trial sees one rater's score for 50 new items a week.
"""

import argparse
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import permutations
from pathlib import Path

import numpy as np

from benchmarks.datasets import Task, reviewed_once, tasks
from judge.core.observation import Observation
from judge.core.rubric import Rubric
from judge.core.trial import Candidate
from judge.refinement.candidates import open_trials
from judge.refinement.trials import add_evidence

ROUNDS, ROUND_SIZE, CLEARLY_BETTER, NEARLY_EQUAL = 8, 50, 0.1, 0.01


@dataclass(frozen=True)
class Pair:
    task: Task
    active: list[Observation]
    candidate: list[Observation]
    gain: float


def pairs(task: Task, grouped: bool) -> Iterator[Pair]:
    families = defaultdict(list)
    for judge in task.dataset.recorded:
        model, _, variant = judge.partition("/")
        if variant:
            # Numbered prompts are variants of each other; so are a model's remaining named runs.
            families[model, bool(re.search(r"prompt\d", variant))].append(judge)
    for judges in (family for family in families.values() if len(family) > 1):
        runs = [_scored(task, judge, grouped) for judge in judges]
        ids = sorted(set.intersection(*map(set, runs)))
        aligned = [[run[item_id] for item_id in ids] for run in runs]
        human = [np.mean(task.ratings(observation)) for observation in aligned[0]]
        truth = [np.corrcoef(human, [o.grade.criteria[task.criterion].expected for o in run])[0, 1] for run in aligned]
        for active, candidate in permutations(range(len(judges)), 2):
            yield Pair(task, aligned[active], aligned[candidate], truth[candidate] - truth[active])


def _scored(task: Task, judge: str, grouped: bool) -> dict[str, Observation]:
    rows = task.dataset.recorded[judge]
    only_task = replace(task.dataset, rubric=_rubric(task), recorded={judge: rows})
    return {
        observation.content_hash: observation
        for observation in only_task.observations([judge], grouped=grouped)
        if observation.grade.criteria[task.criterion].score is not None and task.ratings(observation)
    }


def _rubric(task: Task) -> Rubric:
    return task.dataset.rubric.changed(criteria={task.criterion: task.dataset.rubric.criteria[task.criterion]})


def recommended(pair: Pair, rivals: int, rng: np.random.Generator) -> bool:
    rubric = _rubric(pair.task)
    versions = [rubric.changed(description=f"Variant {number}") for number in range(rivals)]
    trial = open_trials(rubric, [Candidate(rubric=v, origin="proposal", summary="Recorded") for v in versions], [])[0]
    order = rng.permutation(len(pair.active))
    for start in range(0, ROUNDS * ROUND_SIZE, ROUND_SIZE):
        drawn = order[start : start + ROUND_SIZE]
        labelled = [reviewed_once(pair.active[index], rng, pair.task.criterion) for index in drawn]
        trial = add_evidence(trial, rubric, labelled, [pair.candidate[index].grade for index in drawn])
        if trial.status != "open":
            break
    return trial.status == "recommended"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--trials", type=int, default=1000, help="for each row, spread evenly over its pairs")
    parser.add_argument("--rivals", type=int, default=1, help="candidates that share the error budget")
    parser.add_argument("--grouped", action="store_true", help="treat outputs for one input as one group")
    options = parser.parse_args()
    every_pair = [pair for task in tasks(options.folder) for pair in pairs(task, options.grouped)]
    rng = np.random.default_rng(0)
    print("| Candidate | Pairs | Trials | Ever recommended |\n|---|---|---|---|")
    for name, low, high in [
        ("No better", -2, 0),
        (f"No better, and within {NEARLY_EQUAL}", -NEARLY_EQUAL, 0),
        (f"Better by {CLEARLY_BETTER} or more", CLEARLY_BETTER, 2),
    ]:
        if chosen := [pair for pair in every_pair if low <= pair.gain <= high]:
            replays = chosen * -(-options.trials // len(chosen))
            share = np.mean([recommended(pair, options.rivals, rng) for pair in replays])
            print(f"| {name} | {len(chosen)} | {len(replays)} | {share:.1%} |", flush=True)


if __name__ == "__main__":
    main()
