"""The whole loop on SummEval, through the command line: the configured judge, then recorded gpt-4o scores.

python -m benchmarks.summeval_loop SUMMEVAL_FOLDER
"""

import csv
import gzip
import json
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

from scipy.stats import spearmanr
from sklearn.metrics import cohen_kappa_score

from judge.core.glossary import format_estimate
from judge.core.report import Report
from judge.files.rubrics import starters, write_rubric

SUMMARIES = 100


def judge(work: Path, *words: object) -> str:
    command = [sys.executable, "-m", "judge.cli", *map(str, words)]
    environment = os.environ | {"JUDGE_HOME": str(work / "home")}
    return subprocess.run(command, cwd=work, env=environment, stdout=subprocess.PIPE, text=True, check=True).stdout


def read_lines(file: Path) -> list[dict]:
    with gzip.open(file, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def write_lines(file: Path, rows: list[dict]) -> None:
    file.write_text("".join(f"{json.dumps(row)}\n" for row in rows))


def recorded_judge(data: Path, work: Path, labels: list[dict]) -> None:
    judge(work, "import", "scores", data / "judge.jsonl.gz", "--rubric", "summary", "--judge", "gpt-4o")
    judge(work, "import", "reviews", data / "human.csv.gz", "--rubric", "summary")
    report = Report.model_validate_json(judge(work, "report", "--rubric", "summary", "--json"))
    rows = read_lines(data / "judge.jsonl.gz")
    scores = {(row["item_id"], row["criterion"]): row["score"] for row in rows if row["judge"] == "gpt-4o"}
    for name, found in report.criteria.items():
        pairs = [(scores[row["item_id"], name], int(row["score"])) for row in labels if row["criterion"] == name]
        judged, human = zip(*(pair for pair in pairs if pair[0] is not None), strict=True)
        kappa = cohen_kappa_score(judged, human, weights="quadratic", labels=range(1, 6))
        print(
            f"gpt-4o, {name}: kappa {found.agreement.kappa.value:.6f} (scikit-learn {kappa:.6f}), "
            f"Spearman {found.agreement.spearman.value:.6f} (SciPy {spearmanr(judged, human).statistic:.6f})"
        )


def live_judge(data: Path, work: Path, labels: list[dict]) -> None:
    summary = starters()["summary"]
    rubric = summary.changed(name="consistency", criteria={"consistency": summary.criteria["consistency"]})
    write_rubric(rubric, work / "consistency.yaml")
    items = random.Random(0).sample([row for row in read_lines(data / "items.jsonl.gz") if "output" in row], SUMMARIES)
    chosen = {item["id"] for item in items}
    write_lines(work / "items.jsonl", items)
    write_lines(work / "labels.jsonl", [row for row in labels if row["item_id"] in chosen])

    judge(work, "grade", "items.jsonl", "--rubric", "consistency.yaml", "--json")
    judge(work, "import", "reviews", "labels.jsonl", "--rubric", "consistency", "--skip-other-criteria")
    report = Report.model_validate_json(judge(work, "report", "--rubric", "consistency", "--json"))
    found = report.criteria["consistency"]
    print(f"{report.judge}: {report.totals.grades} grades, {report.totals.errors} errors. {found.verdict.title}.")
    for figure in ("kappa", "spearman", "true_positive_rate", "true_negative_rate"):
        print(f"  {figure}: {format_estimate(getattr(found.agreement, figure))}")
    print(f"  the experts' kappa with each other: {format_estimate(found.reviewers.kappa)}")


if __name__ == "__main__":
    folder = Path(sys.argv[1]).resolve()
    with gzip.open(folder / "human.csv.gz", "rt", encoding="utf-8") as file, tempfile.TemporaryDirectory() as scratch:
        human_labels = list(csv.DictReader(file))
        recorded_judge(folder, Path(scratch), human_labels)
        live_judge(folder, Path(scratch), human_labels)
