"""Reproduce published figures, and other libraries' figures, with the product's own statistics.

python -m benchmarks.published DATA_FOLDER
"""

import argparse
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import krippendorff
import numpy as np
from scipy.stats import spearmanr
from sklearn.metrics import cohen_kappa_score

from benchmarks.datasets import Dataset, load
from judge.calibration.agreement import Figures
from judge.calibration.comparison import Comparison, Sample
from judge.calibration.report import Evidence, build_report
from judge.core.observation import Observation
from judge.stats import agreement
from judge.stats.reviewers import Ratings, alternative_annotator

Figure = tuple[str, float]


def compare(dataset: Dataset, observations: list[Observation], criterion: str, *, expected: bool = False) -> Comparison:
    scale = dataset.rubric.scales[criterion]
    comparison = Comparison.of(Sample(observations, [1.0] * len(observations)), criterion, scale)
    if expected:
        scores = np.array([seen.grade.criteria[criterion].expected for seen in observations], dtype=float)
        comparison = replace(comparison, score=scores[comparison.ratings.items])
    return comparison.scored()


def llm_rubric(dataset: Dataset) -> Iterator[Figure]:
    judged = dataset.observations(["gpt-3.5-turbo-16k"])
    real = [seen for seen in judged if dataset.items[seen.item.item_id]["subset"] == "real"]
    for score in ("expected", "argmax"):
        figures = Figures(compare(dataset, real, "Q0", expected=score == "expected"))
        for name in ("RMSE", "Pearson", "Spearman"):
            yield f"real Q0 {score} {name}", figures[name.lower()].value


def summeval(dataset: Dataset) -> Iterator[Figure]:
    named = " ".join(entry["figure"] for entry in dataset.meta["published"])
    for judge in re.findall(r"summeval (\S+) winning rate", named):
        # The paper runs one test on all four criteria, and takes every answer to be independent.
        observations = dataset.observations([judge])
        parts = [compare(dataset, observations, criterion) for criterion in dataset.rubric.criteria]
        items = np.concatenate([part.ratings.items * len(parts) + order for order, part in enumerate(parts)])
        ratings = Ratings(
            answers=np.concatenate([part.ratings.answers for part in parts]),
            reviewers=np.concatenate([part.ratings.reviewers for part in parts]),
            items=items,
            weights=np.ones(len(items)),
            groups=items,
        )
        test = alternative_annotator(ratings, np.concatenate([part.score for part in parts]), ordinal=True)
        yield f"summeval {judge} winning rate (epsilon 0.2)", test.winning_rate.value
        yield f"summeval {judge} advantage probability", test.advantage.value

    for criterion in ("fluency", "relevance"):
        table = _against_the_mean(dataset, "qwen2.5-72b/logprobs", criterion)
        yield f"Qwen expected score {criterion} MSE", agreement.rmse(table)[0] ** 2
        yield f"Qwen expected score {criterion} Spearman", agreement.spearman(table)[0]
    for criterion in dataset.rubric.criteria:
        table = _against_the_mean(dataset, "gpt-4-0314/rts", criterion)
        yield f"gpt-4-0314/rts {criterion} Spearman", agreement.spearman(table)[0]


def _against_the_mean(dataset: Dataset, judge: str, criterion: str) -> agreement.Table:
    """These papers pair an item's expected score with its raters' mean, where the report pairs it with each review."""
    comparison = compare(dataset, dataset.observations([judge]), criterion, expected=True)
    _, first, item = np.unique(comparison.ratings.items, return_index=True, return_inverse=True)
    means = np.bincount(item, comparison.ratings.answers) / np.bincount(item)
    mass = np.full((len(means), 1), 1 / len(means))
    return agreement.Table(comparison.score[first], comparison.level[first], means, mass)


def against_libraries(dataset: Dataset, judge: str) -> Iterator[tuple[str, float, float]]:
    """A whole report beside scikit-learn, SciPy and krippendorff on the same rows."""
    observations = dataset.observations([judge])
    report = build_report(
        Evidence(
            rubric=dataset.rubric, judge=judge, labelled=observations, frame=observations, population=len(observations)
        )
    )
    for name, ours in report.criteria.items():
        rows = [
            (seen.grade.criteria[name].score, review.score)
            for seen in observations
            for review in seen.reviews
            if review.criterion == name and seen.grade.criteria[name].score is not None
        ]
        scores, answers = np.transpose(rows)
        kappa = cohen_kappa_score(np.floor(scores + 0.5), answers, labels=ours.levels, weights="quadratic")
        by_rater = np.transpose([[r.score for r in seen.reviews if r.criterion == name] for seen in observations])
        yield f"{name} kappa", kappa, ours.agreement.kappa.value
        yield f"{name} Spearman", spearmanr(scores, answers).statistic, ours.agreement.spearman.value
        alpha = krippendorff.alpha(by_rater, level_of_measurement="ordinal")
        yield f"{name} reviewers' alpha", alpha, ours.reviewers.alpha.value


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    matches = []
    print(f"{'Figure':56} {'Theirs':>8} {'Ours':>8}")
    for reproduce in (llm_rubric, summeval):
        dataset = load(folder / reproduce.__name__)
        ours = dict(reproduce(dataset))
        for entry in dataset.meta["published"]:
            name, theirs = entry["figure"], entry["published"]
            if theirs is not None:
                decimals = max(2, len(str(theirs).partition(".")[2]))
                matches.append(round(ours[name], decimals) == theirs)
            verdict = "not published" if theirs is None else "match" if matches[-1] else "DIFFERENT"
            print(f"{name:56} {theirs!s:>8} {ours[name]:8.4f}  {verdict}")
    print(f"{sum(matches)} of {len(matches)} published figures reproduced\n")
    for name, theirs, value in against_libraries(load(folder / "summeval"), "gpt-4o"):
        matches.append(abs(theirs - value) < 1e-9)
        print(f"{'summeval gpt-4o ' + name:56} {theirs:8.4f} {value:8.4f}  differs by {abs(theirs - value):.0e}")
    raise SystemExit(not all(matches))


if __name__ == "__main__":
    main()
