"""A team whose reviewers know each output's worth, and a loopback judge that sees it only as well as it is told to."""

import random
import re

from judge.core.rubric import Rubric
from tests.support.provider import scores

NAME = "answers"
CRITERION = {"question": "Is it good?", "levels": {1: "Bad", 5: "Good"}, "pass_at": 4}
VAGUE = Rubric.model_validate({"name": NAME, "criteria": {"good": CRITERION}})
GUIDANCE = "Weigh the facts above all."
GUIDED = VAGUE.changed(criteria={"good": CRITERION | {"guidance": GUIDANCE}})
SECRET = "zebra-striped customer secret"


def guessing(call):
    """Follows the reviewers when it has guidance, and otherwise guesses. It also drafts that guidance."""
    if not call.criteria:
        return {"guidance": GUIDANCE, "rewording": ""}
    worth, guess = map(int, re.search(r"worth (\d) guess (\d)", call.field("output")).groups())
    return scores(good=worth if GUIDANCE in call.prompt else guess)


def shifted(by):
    """Ranks outputs as the reviewers do, but `by` levels away."""
    return lambda call: scores(good=max(1, min(5, int(re.search(r"worth (\d)", call.field("output"))[1]) + by)))


class Team:
    """Scores are imported under the judge's name, which is far quicker than asking it for each."""

    def __init__(self, client, judge, rubric=VAGUE):
        self.client, self.judge, self.worth, self.chance = client, judge, {}, random.Random(0)
        self.workspace = client.http.transport._workspace
        client.put_rubric(rubric)

    def produce(self, count, *, bias=None, worths=(1, 2, 3, 4, 5), **facts):
        """With `bias`, the judge has scored each output that far from its worth. Without, it has guessed."""
        rows = []
        for number in range(len(self.worth), len(self.worth) + count):
            item_id, worth, guess = f"item-{number}", self.chance.choice(worths), self.chance.randint(1, 5)
            self.worth[item_id] = worth
            texts = {"input": f"Question {number}", "output": f"{SECRET} {number}: worth {worth} guess {guess}"}
            score = guess if bias is None else max(1, min(5, worth + bias))
            rows.append({"item_id": item_id, "judge": self.judge, "criterion": "good", "score": score})
            rows[-1] |= {"language": "en", **texts, **facts}
        self.client.import_scores(NAME, rows)
        return [row["item_id"] for row in rows]

    def review(self, item_ids, *, harshness=0):
        answers = [
            {"item_id": each, "reviewer": "expert", "criterion": "good", "score": max(1, self.worth[each] - harshness)}
            for each in item_ids
        ]
        self.client.add_reviews(NAME, answers)

    def reviewed_round(self, count, *, close=True, harshness=0, **production):
        self.produce(count, **production)
        drawn = self.client.open_round(NAME, name=f"round-{len(self.worth)}", size=count, seed=0)
        self.review([draw.item_id for draw in drawn.items], harshness=harshness)
        return self.client.close_round(NAME, drawn.id) if close else drawn

    def do(self, kind, **fields):
        return self.client.wait_for_job(self.client.start_job(NAME, kind, **fields))

    def cycle(self):
        return self.client.run_weekly_cycle()

    @property
    def news(self):
        return [each.text for each in reversed(self.client.announcements(NAME))]

    @property
    def calibration(self):
        return next((each for each in self.client.calibrations(NAME) if each.active), None)
