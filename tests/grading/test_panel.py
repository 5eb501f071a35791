import itertools

import pytest

from judge.core.errors import Problem
from judge.core.grade import Grade
from judge.core.rubric import Rubric
from judge.grading.panel import combine
from tests.support.bench import ACCURACY

RUBRIC = Rubric(name="reply", criteria={"accuracy": ACCURACY, "polite": {"question": "Polite?"}})


def graded(judge, error=None, **scores):
    criteria = {name: {"score": score, "reason": judge} for name, score in scores.items()}
    return Grade(item_id="1", rubric="reply", rubric_version="1", judge=judge, criteria=criteria, error=error)


def down(judge):
    return graded(judge, Problem(code="timeout", message="No reply."))


def test_one_harsh_member_does_not_outvote_two():
    members = [
        graded("a", accuracy=4, polite=True),
        graded("b", accuracy=4, polite=False),
        graded("c", accuracy=1, polite=True),
    ]
    panels = [combine(RUBRIC, order) for order in itertools.permutations(members)]
    assert len({panel.model_dump_json(exclude={"id"}) for panel in panels}) == 1
    accuracy = panels[0].criteria["accuracy"]
    assert (panels[0].passed, accuracy.score, accuracy.expected, accuracy.members["c"].score) == (True, 4, 3, 1)


def test_fractions_and_partial_grades_combine():
    panel = combine(RUBRIC, [graded("a", accuracy=4.5), graded("b", accuracy=3.7, polite=True)])
    assert (panel.criteria["accuracy"].score, panel.criteria["accuracy"].probabilities) == (pytest.approx(4.1), None)
    assert (panel.passed, list(panel.criteria["polite"].members), panel.cost_usd) == (True, ["b"], None)


def test_failed_members_count_against_a_majority_and_are_left_out_of_the_name():
    passing = [graded(judge, accuracy=5, polite=True) for judge in "ab"]
    panel = combine(RUBRIC, [*passing, down("c")])
    assert (panel.passed, panel.judge) == (True, "panel(a, b)")
    assert combine(RUBRIC, [passing[0], down("b"), down("c")]).status == "needs_review"
    assert combine(RUBRIC, [down("b"), down("c")]).status == "error"
