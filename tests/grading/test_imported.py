import pytest

from judge.core.errors import BadInput
from judge.core.grade import ImportedScore
from judge.core.item import ItemFacts
from judge.grading.imported import imported_grade
from tests.support.bench import RUBRIC


def test_a_level_spelt_twice_in_probabilities_is_refused():
    row = ImportedScore(item_id="1", judge="x", criterion="accuracy", score=5, probabilities={"5": 0.8, "5.0": 0.2})
    with pytest.raises(BadInput, match="one level twice"):
        imported_grade(RUBRIC, ItemFacts(item_id="1"), "hash", [row], None, {})
