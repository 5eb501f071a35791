"""Audits of planted faults, and of LLMBar's recorded judges: python -m benchmarks.audits [DATA]"""

import argparse
import asyncio
from pathlib import Path

import numpy as np

from benchmarks.datasets import Dataset, load
from judge.audits.regrading import measure_order
from judge.audits.run import run_audits
from judge.core.grade import CriterionGrade, Grade
from judge.core.rubric import Rubric
from tests.support.planted import FAULTS, PlantedJudge
from tests.support.simulated import ORDINAL, PAIR

REVIEWED = 400
PUBLISHED_CONSISTENT = {
    ("Natural", "GPT-4/Vanilla"): (95, 100),
    ("Natural", "ChatGPT/Vanilla"): (71, 100),
    ("Natural", "LLaMA2/Vanilla"): (79, 100),
    ("Natural", "PaLM2/Vanilla"): (80, 100),
    ("Natural", "Falcon/Vanilla"): (52, 100),
    ("GPTInst", "GPT-4/Vanilla"): (87, 92),
    ("GPTInst", "ChatGPT/Vanilla"): (57, 92),
    ("Neighbor", "ChatGPT/CoT"): (84, 134),
    ("Manual", "GPT-4/Metrics_Reference"): (39, 46),
}
"""The `equal` counts of the statistics.json files in princeton-nlp/LLMBar (Zeng et al., 2024)."""


async def flags(rubric: Rubric, faults: dict[str, float], seed: int) -> set[str]:
    judge = PlantedJudge(faults, seed)
    observations, items = await judge.reviewed(rubric, REVIEWED)
    return {audit.name for audit in await run_audits(rubric, observations, items, judge.grade) if audit.flagged}


def planted(runs: int, size: float) -> None:
    print("| Planted | Runs | Found | Anything else flagged |\n|---|---|---|---|")
    for rubric, fault in [*((ORDINAL, fault) for fault in FAULTS), (PAIR, "position"), (ORDINAL, None), (PAIR, None)]:
        count = runs if fault else 4 * runs
        found = [asyncio.run(flags(rubric, {fault: size} if fault else {}, seed)) for seed in range(count)]
        # A position bias rightly shows as verdicts that change with the order, too.
        others = np.mean([bool(names - {fault, "order_flips" if fault == "position" else None}) for names in found])
        share = f"{np.mean([fault in names for names in found]):.0%}" if fault else ""
        print(f"| {fault or f'nothing ({rubric.name})'} | {count} | {share} | {others:.1%} |", flush=True)


def shown_in(order: str, dataset: Dataset, judge: str, item_id: str) -> Grade | None:
    """The verdict as the judge gave it: `a` is the output that it saw first."""
    ((criterion, rows),) = dataset.recorded[judge][item_id].items()
    score = next((row["score"] for row in rows if row.get("order") == order), None)
    if order == "ba":
        score = {"a": "b", "b": "a"}.get(score, score)
    criteria = {criterion: CriterionGrade(score=score)}
    return Grade(item_id=item_id, rubric=dataset.name, rubric_version="", judge=judge, criteria=criteria)


def order_consistency(dataset: Dataset) -> None:
    print("\n| Subset | Judge | Same verdict in both orders | Published | Lean to the first |\n|---|---|---|---|---|")
    for (subset, judge), (consistent, total) in PUBLISHED_CONSISTENT.items():
        pairs = [seen for seen in dataset.observations([judge]) if seen.content_hash.startswith(f"{subset}:")]
        passes = [[shown_in(order, dataset, judge, seen.content_hash) for seen in pairs] for order in ("ab", "ba")]
        lean, flips = (measured.tested.effect for measured in measure_order(dataset.rubric, pairs, *passes))
        ours = f"{round((1 - flips.value) * flips.n)} of {flips.n}"
        print(f"| {subset} | {judge} | {ours} | {consistent} of {total} | {lean.value:+.2f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", help="holds llmbar/")
    parser.add_argument("--runs", type=int, default=50, help="for each fault; four times as many with none")
    parser.add_argument("--size", type=float, default=0.5, help="of each fault, in levels")
    options = parser.parse_args()
    planted(options.runs, options.size)
    if options.folder and (options.folder / "llmbar").is_dir():
        order_consistency(load(options.folder / "llmbar"))


if __name__ == "__main__":
    main()
