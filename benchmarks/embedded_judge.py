"""Grade the demo's replies on an embedded judge, and compare its scores with the demo's model-made labels.

python -m benchmarks.embedded_judge [embedded/flan-t5-large]
"""

import asyncio
import csv
import sys
import time
from importlib.resources import files

from scipy.stats import spearmanr

from judge.core.item import Item
from judge.files.rubrics import starters
from judge.grading.embedded import EmbeddedJudge
from judge.settings import EMBEDDED_JUDGE


async def main(name: str = EMBEDDED_JUDGE) -> None:
    demo, rubric, judge = files("judge") / "demo", starters()["support-reply"], EmbeddedJudge(name)
    items = [Item.model_validate_json(line) for line in (demo / "items.jsonl").read_text("utf-8").splitlines()]
    rows = csv.DictReader((demo / "labels.csv").read_text("utf-8").splitlines())
    labels = {(row["item_id"], row["criterion"]): row["score"] for row in rows}

    started = time.process_time()
    grades = [await judge.grade(rubric, items[0])]
    print(f"First grade, with loading: {time.process_time() - started:.1f} CPU-s")
    grades += await asyncio.gather(*(judge.grade(rubric, item) for item in items[1:]))
    print(f"All {len(items)}: {time.process_time() - started:.1f} CPU-s")

    for criterion, scale in rubric.scales.items():
        labelled = [scale.read(labels[grade.item_id, criterion]) for grade in grades]
        judged = [grade.criteria[criterion] for grade in grades]
        rank = spearmanr([answer.expected for answer in judged], labelled).statistic
        same = sum(scale.passes(a.score) == scale.passes(label) for a, label in zip(judged, labelled, strict=True))
        passing = sum(map(scale.passes, labelled))
        print(f"{criterion}: Spearman {rank:.2f}; same verdict on {same}; the labels pass {passing}")


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
