import random

import pytest
from scipy.stats import spearmanr
from sklearn.metrics import cohen_kappa_score

from judge.core.errors import Conflict
from tests.support.workspace import JUDGE


def import_week(client, first=0, count=300, **facts):
    """A judge that is about one level too kind. Gives each item's score by the judge and by a reviewer."""
    chance = random.Random(first)
    truth = {str(n): chance.randint(1, 5) for n in range(first, first + count)}
    judged = {item_id: min(5, level + chance.choice([0, 1, 1, 1])) for item_id, level in truth.items()}
    rows = [{"item_id": key, "judge": JUDGE, "criterion": "accuracy", "score": judged[key], **facts} for key in truth]
    client.import_scores("replies", rows)
    return judged, truth


def review(client, truth, item_ids, **fields):
    rows = [
        {"item_id": key, "reviewer": "a", "criterion": "accuracy", "score": truth[key], **fields} for key in item_ids
    ]
    client.add_reviews("replies", rows)


def test_agreement_equals_scikit_learns_and_scipys(client):
    judged, truth = import_week(client, count=80)
    review(client, truth, truth)
    agreement = client.report("replies").criteria["accuracy"].agreement
    pairs = list(judged.values()), list(truth.values())
    assert agreement.kappa.value == pytest.approx(cohen_kappa_score(*pairs, weights="quadratic", labels=range(1, 6)))
    assert agreement.spearman.value == pytest.approx(spearmanr(*pairs).statistic)


def test_a_reviewed_round_corrects_the_mean_and_calibrates_later_grades(client):
    judged, truth = import_week(client)
    drawn = client.open_round("replies", seed=1)
    review(client, truth, [draw.item_id for draw in drawn.items])

    mean = client.report("replies", round=drawn.id).criteria["accuracy"].mean
    assert mean.low < sum(truth.values()) / 300 < mean.high < sum(judged.values()) / 300

    fitted = client.calibrate("replies")
    grade = client.grade("replies", "So-so. [score 4]")
    assert (fitted.active, grade.calibration, grade.passed, grade.decided_by) == (True, fitted.id, False, "calibration")
    assert grade.criteria["accuracy"].score == 4
    assert grade.criteria["accuracy"].calibrated.score == pytest.approx(3.2, abs=0.5)
    assert client.grade("replies", "So-so. [score 4]", calibrated=False).passed is True

    client.set_calibration_active("replies", fitted.id, active=False)
    assert client.grade("replies", "So-so. [score 4]").criteria["accuracy"].calibrated is None


def test_a_week_is_drawn_once_and_later_rounds_take_only_new_items(client):
    import_week(client)
    first = client.open_round("replies")
    assert client.open_round("replies") == first
    assert sum(1 / draw.probability for draw in first.items) == pytest.approx(300)
    with pytest.raises(Conflict):
        client.open_round("replies", name="second")
    _, later = import_week(client, first=300, count=20)
    import_week(client, first=400, count=20, source="eval")
    assert {draw.item_id for draw in client.open_round("replies", name="second").items} == set(later)


def test_since_and_until_leave_the_rest_for_a_later_round(client):
    import_week(client, count=10, occurred_at="2026-12-01T00:00:00Z")
    import_week(client, first=10, count=5, occurred_at="2026-12-08T00:00:00Z")
    assert client.open_round("replies", name="late", since="2026-12-07T00:00:00Z").population == 5
    assert client.open_round("replies", name="rest").population == 10


def test_only_blind_human_answers_to_an_open_round_count_in_it(client):
    _, truth = import_week(client, count=8)
    drawn = client.open_round("replies")
    review(client, truth, "01", by="model")
    review(client, truth, "23", blind=False)
    review(client, truth, "456")
    client.close_round("replies", drawn.id)
    review(client, truth, "7")
    assert client.report("replies", round=drawn.id).criteria["accuracy"].labels.reviews == 3
    assert client.report("replies").criteria["accuracy"].labels.reviews == 8
