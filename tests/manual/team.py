"""The support team that the manual speaks to: its replies, its reviewers, and a judge that needs guidance."""

import csv
import re
from pathlib import Path

from judge.files.rubrics import starter, write_rubric
from tests.support.provider import verdict
from tests.support.workspace import JUDGE

NAME = "support-reply"
STARTER = starter(NAME)
GUIDANCE = "Weigh the facts above all."


def judging(call):
    """It has accuracy backwards until it is given guidance, which it also drafts."""
    if not call.criteria:
        return {"guidance": GUIDANCE, "rewording": ""}
    answers = verdict(call)
    if worth := re.search(r"worth (\d)", call.field("output")):
        answers["accuracy"]["score"] = int(worth[1]) if GUIDANCE in call.prompt else 6 - int(worth[1])
    return answers


def write_csv(name, rows):
    with Path(name).open("w", newline="") as file:
        table = csv.DictWriter(file, rows[0])
        table.writeheader()
        table.writerows(rows)


class Team:
    def __init__(self, client):
        self.client, self.worth = client, {}

    def replies(self, count):
        """New ones. The first is ticket-812, which is worth 5."""
        return [self._reply(len(self.worth)) for _ in range(count)]

    def _reply(self, number):
        item_id = f"ticket-{812 + number}"
        self.worth[item_id] = worth = 5 - number % 5
        return {"item_id": item_id, "input": f"Question {number}", "context": "Facts", "output": f"It is worth {worth}"}

    def keep_rubric(self, **changes):
        """The starter's first criterion alone, which is quicker to fit. It is stored, and kept in a file."""
        rubric = STARTER.changed(criteria={"accuracy": STARTER.criteria["accuracy"]}, **changes)
        self.client.put_rubric(rubric)
        write_rubric(rubric, Path(f"{NAME}.yaml"))

    def review(self, reviewer="expert-1", score=None):
        """Answer the latest round, by default with what each reply is worth, and give its name."""
        drawn = self.client.rounds(NAME)[-1]
        answers = [{"item_id": draw.item_id, "score": score or self.worth[draw.item_id]} for draw in drawn.items]
        self.client.add_reviews(NAME, [each | {"reviewer": reviewer, "criterion": "accuracy"} for each in answers])
        return drawn.name

    def reviewed_round(self, count, **changes):
        """Scores are imported under the judge's name, which is far quicker than asking it."""
        self.keep_rubric(**changes)
        scores = [reply | {"score": 6 - self.worth[reply["item_id"]]} for reply in self.replies(count)]
        self.client.import_scores(NAME, [each | {"judge": JUDGE, "criterion": "accuracy"} for each in scores])
        self.client.open_round(NAME, name=f"round-{len(self.worth)}", size=count, seed=0)
        return self.review()
