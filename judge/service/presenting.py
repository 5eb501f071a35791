"""From a raw grade to the one that callers see: calibrated, and overruled by people where they have spoken."""

from collections import defaultdict
from collections.abc import Sequence

from judge.calibration.apply import calibrate
from judge.core.grade import Grade
from judge.core.review import Review, peoples_answer
from judge.core.rubric import Rubric
from judge.core.verdict import decide
from judge.service.workspace import Served


def present(served: Served, graded: Sequence[tuple[Grade, Sequence[Review]]]) -> list[Grade]:
    """Takes raw grades of one rubric version, each with its item's reviews."""
    rubric = served.rubric
    by_judge = defaultdict(list)
    for grade, _ in graded:
        by_judge[grade.judge].append(grade)
    calibrated = {
        judge: iter(calibrate(served.calibrations.get(judge), rubric, each)) for judge, each in by_judge.items()
    }
    return [decide(rubric, _with_people(rubric, next(calibrated[grade.judge]), reviews)) for grade, reviews in graded]


def _with_people(rubric: Rubric, grade: Grade, reviews: Sequence[Review]) -> Grade:
    if not reviews:
        return grade
    criteria = {}
    for name, answer in grade.criteria.items():
        person = peoples_answer(rubric.scales[name], [review for review in reviews if review.criterion == name])
        criteria[name] = answer.model_copy(update={"person": person})
    return grade.model_copy(update={"criteria": criteria})
