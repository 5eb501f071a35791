"""From a vague rubric to a proposal and its trial, through the command line, with the embedded judge.

    python -m benchmarks.refinement_loop DATA [--articles 32] [--summaries 3] [--held-out 48] [--folder DIR]

The texts and the experts' ratings are SummEval's (Fabbri et al.). The shortest articles are taken, to save time.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from benchmarks.datasets import Dataset, Row, load
from judge.core.glossary import format_estimate
from judge.core.trial import Trial
from judge.settings import EMBEDDED_JUDGE

RUBRIC = """\
name: summaries
criteria:
  {criterion}:
    question: Is it good?
    levels: {{1: Bad, 5: Good}}
    pass_at: 4
"""


def choose(dataset: Dataset, articles: int, summaries: int) -> list[Row]:
    by_article = defaultdict(list)
    for row in dataset.items.values():
        if row.get("input") and row.get("output"):
            by_article[row["input"]].append(row)
    draw = random.Random(0)
    return [row for text in sorted(by_article, key=len)[:articles] for row in draw.sample(by_article[text], summaries)]


def write_files(folder: Path, dataset: Dataset, rows: list[Row], criterion: str) -> None:
    items = [{"item_id": row["id"], "input": row["input"], "output": row["output"]} for row in rows]
    reviews = [
        review.model_dump(include={"item_id", "reviewer", "criterion", "score"})
        for row in rows
        for review in dataset.reviews[row["id"]]
        if review.criterion == criterion
    ]
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "rubric.yaml").write_text(RUBRIC.format(criterion=criterion))
    for name, lines in (("items", items), ("reviews", reviews)):
        (folder / f"{name}.jsonl").write_text("".join(f"{json.dumps(line)}\n" for line in lines))


def judge(folder: Path, *words: str) -> str:
    print("$ judge", *words, flush=True)
    own = {name: value for name, value in os.environ.items() if not name.startswith("JUDGE_") or "CACHE" in name}
    settings = own | {"JUDGE_HOME": str(folder / "home"), "JUDGE_MODELS": EMBEDDED_JUDGE}
    command = [sys.executable, "-m", "judge.cli", *words]
    return subprocess.run(command, cwd=folder, env=settings, check=True, stdout=subprocess.PIPE, text=True).stdout


def run(folder: Path, held_out: int) -> None:
    judge(folder, "grade", "items.jsonl", "--rubric", "rubric.yaml", "--json")
    print(judge(folder, "import", "reviews", "reviews.jsonl", "--rubric", "summaries"))
    print(judge(folder, "propose", "--rubric", "summaries", "--max-calls", str(held_out), "--yes"))
    for line in judge(folder, "trial", "list", "--rubric", "summaries", "--json").splitlines():
        trial = Trial.model_validate_json(line)
        print(judge(folder, "trial", "show", trial.id, "--rubric", "summaries"))
        if found := trial.overall:
            before, after, gain = map(format_estimate, (found.active, found.candidate, found.gain))
            print(f"Held-out correlation with the experts: {before} before, {after} after; gain {gain}")
    print(f"CPU time: {os.times().children_user + os.times().children_system:.0f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--criterion", default="relevance")
    parser.add_argument("--articles", type=int, default=32)
    parser.add_argument("--summaries", type=int, default=3, help="For each article.")
    parser.add_argument("--held-out", type=int, default=48, help="The most summaries that the trial may grade.")
    parser.add_argument("--folder", type=Path, help="Keep the files and the grades here.")
    given = parser.parse_args()
    dataset = load(given.data / "summeval")
    with tempfile.TemporaryDirectory() as scratch:
        folder = (given.folder or Path(scratch)).resolve()
        write_files(folder, dataset, choose(dataset, given.articles, given.summaries), given.criterion)
        run(folder, given.held_out)


if __name__ == "__main__":
    main()
