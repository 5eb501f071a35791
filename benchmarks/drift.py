"""Years of weekly rounds from recorded judges and raters: python -m benchmarks.drift DATA_FOLDER

A week is 50 items drawn with replacement, each with one of its raters. Four rounds (200 reviews) come before the
year, and a change comes in a random week. Harsher reviewers lower random answers by one level, enough of them to move
the mean by half a level. "Clipped" picks half of all answers, and so moves the mean less where many are at the bottom.
"""

import argparse
import asyncio
from pathlib import Path

import numpy as np

from benchmarks.datasets import Task, tasks
from judge.audits.anchors import check_judge, set_anchors
from judge.audits.drift import assess
from judge.audits.series import Readings
from judge.core.drift import Drift, Finding
from judge.core.grade import CriterionGrade, Grade
from judge.core.item import Item
from judge.core.rubric import Rubric

SIZE, UNREVIEWED, EARLIER, YEAR, PATIENCE = 50, 300, 4, 52, 3
STEADY = Finding(cause="judge", changed=False, summary="Unchanged.")
REPEAT_NOISE = 0.3


class World:
    def __init__(self, task: Task, rng: np.random.Generator) -> None:
        observations = task.observations(panel=False)
        self.name, self.bounds, self.rng = task.criterion, task.scale.bounds, rng
        self.rubric = task.dataset.rubric.changed(criteria={self.name: task.dataset.rubric.criteria[self.name]})
        self.judge = np.array([seen.grade.criteria[self.name].expected for seen in observations])
        ratings = [task.ratings(seen) for seen in observations]
        self.counts = np.array([len(own) for own in ratings])
        self.ratings = np.array([np.resize(own, self.counts.max()) for own in ratings])
        self.quality = np.array([np.mean(own) for own in ratings])

    def rounds(self, count: int, change: str | None = None, size: int = SIZE) -> Readings:
        """With a change, the last three rounds have it."""
        rounds = np.repeat(np.arange(count), size)
        changed = rounds >= count - PATIENCE
        drawn = self.rng.integers(len(self.judge), size=len(rounds))
        if change == "outputs":
            drawn[changed] = self.rng.choice(len(self.judge), size=changed.sum(), p=self._worse_outputs())
        human = self.ratings[drawn, self.rng.integers(self.counts[drawn])]
        if change in ("harsher", "clipped"):
            can_fall = human > self.bounds[0]
            chance = 0.5 / can_fall.mean() if change == "harsher" else 0.5
            human = human - (changed & can_fall & (self.rng.random(len(rounds)) < chance))
        return Readings(self.judge[drawn, None], human[:, None], np.ones(len(rounds)), rounds, np.arange(len(rounds)))

    def first_alarm(self, outputs: Readings, reviews: Readings, first_check: int) -> Drift | None:
        for count in range(first_check, reviews.rounds.max() + 2):
            so_far = [
                {
                    self.name: Readings(
                        *(column[: np.searchsorted(part.rounds, count)] for column in vars(part).values())
                    )
                }
                for part in (outputs, reviews)
            ]
            drift = assess(self.rubric, list(map(str, range(count))), *so_far, STEADY, True, {})
            if drift.alarm:
                return drift
        return None

    def quiet_year(self) -> Drift | None:
        """The outputs are watched on the reviewed items alone, which is where chance moves them most."""
        reviews = self.rounds(EARLIER + YEAR)
        return self.first_alarm(reviews, reviews, EARLIER + 1)

    def after(self, change: str, quiet_weeks: int) -> Drift | None:
        count = EARLIER + quiet_weeks + PATIENCE
        outputs, reviews = self.rounds(count, change, UNREVIEWED), self.rounds(count, change)
        return self.first_alarm(outputs, reviews, count - PATIENCE + 1)

    async def judge_alarm(self, checks: int, shift: float) -> bool:
        """The recorded scores, with simulated noise from one call to the next."""
        items = {str(at): Item(output=str(at)) for at in self.rng.choice(len(self.judge), 60, replace=False)}
        offset = 0.0

        async def grade(rubric: Rubric, item: Item) -> Grade:
            score = self.judge[int(item.output)] + offset + REPEAT_NOISE * self.rng.normal()
            score = min(max(score, self.bounds[0]), self.bounds[1])
            answer = CriterionGrade(score=score, expected=score)
            return Grade(id="", item_id="", rubric="", rubric_version="", judge="", criteria={self.name: answer})

        anchors = await set_anchors(self.rubric, items, grade)
        offset = shift
        for _ in range(checks):
            if (await check_judge(self.rubric, anchors, items, grade)).changed:
                return True
        return False

    def _worse_outputs(self) -> np.ndarray:
        """Chances tilted towards poor items, until the raters' mean is half a level lower."""
        tilted = np.exp(-np.linspace(0, 8, 200)[:, None] * self.quality)
        tilted /= tilted.sum(axis=1, keepdims=True)
        return tilted[np.argmin(abs(tilted @ self.quality - (self.quality.mean() - 0.5)))]


def measure(world: World, years: int) -> dict[str, float]:
    def after(change: str, weeks: int = YEAR - PATIENCE) -> list[Drift | None]:
        return [world.after(change, week) for week in world.rng.integers(weeks, size=years)]

    def on_reviewers(drifts: list[Drift | None]) -> list[bool]:
        return [bool(drift and drift.reviewers.changed) for drift in drifts]

    def on_judge(checks: int, shift: float) -> list[bool]:
        return [asyncio.run(world.judge_alarm(checks, shift)) for _ in range(-(-years // 4))]

    worse = after("outputs")
    columns = {
        "False alarm": [bool(world.quiet_year()) for _ in range(years)],
        "False alarm, judge": on_judge(YEAR, 0),
        "Harsher reviewers": on_reviewers(after("harsher")),
        "in week 1": on_reviewers(after("harsher", weeks=1)),
        "clipped": on_reviewers(after("clipped")),
        "Worse outputs": [bool(drift) for drift in worse],
        "put on reviewers": on_reviewers(worse),
        # Upwards if the judge's scores sit low, so that the scale's end does not swallow the shift.
        "Judge": on_judge(PATIENCE, 0.5 if world.judge.mean() < np.mean(world.bounds) else -0.5),
    }
    return {name: float(np.mean(column)) for name, column in columns.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--years", type=int, default=50, help="for each task and column; a quarter for the judge's")
    options = parser.parse_args()
    rows = []
    for task in tasks(options.folder):
        shares = measure(World(task, np.random.default_rng(len(rows))), options.years)
        if not rows:
            print(f"| Task | {' | '.join(shares)} |\n{'|---' * (len(shares) + 1)}|")
        rows.append(list(shares.values()))
        print(f"| {task.name} | " + " | ".join(f"{share:.1%}" for share in rows[-1]) + " |", flush=True)
    print("| Mean | " + " | ".join(f"{share:.1%}" for share in np.mean(rows, axis=0)) + " |")


if __name__ == "__main__":
    main()
