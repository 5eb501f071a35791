"""From scores to a verdict. The model picks levels; this code does the rest."""

from typing import Literal, NamedTuple

from judge.core.grade import CriterionGrade, Grade
from judge.core.rubric import Rubric
from judge.core.scale import Scale

_RANK = ("judge", "calibration", "person")
_UNANSWERED = CriterionGrade(unscored="error")


class _Ruling(NamedTuple):
    passed: bool | None
    """None when a person is needed."""
    by: Literal["person", "calibration", "judge"]


def decide(rubric: Rubric, grade: Grade) -> Grade:
    """Fill in `status`, `passed`, `score` and `decided_by`. A person outranks the calibration, and that the judge."""
    answers = {name: grade.criteria.get(name) or _UNANSWERED for name in rubric.criteria}
    gating = [name for name, scale in rubric.scales.items() if scale.gates]
    rulings = [
        ruling
        for name, answer in answers.items()
        # Beside criteria that pass or fail, any other can only hold the verdict up.
        if (ruling := _rule(rubric.scales[name], answer)) and (name in gating or not gating or ruling.passed is None)
    ]
    failed = [ruling for ruling in rulings if ruling.passed is False]
    settled_by_people = any(r.by == "person" for r in failed) or (rulings and all(r.by == "person" for r in rulings))
    verdict: dict[str, object] = {"status": "graded", "score": None if grade.error else _overall_score(rubric, grade)}

    if grade.error and not settled_by_people:
        verdict |= {"status": "error", "passed": None, "decided_by": None}
    elif any(check.required and not check.passed for check in grade.checks):
        verdict |= {"passed": False, "decided_by": "checks"}
    elif not failed and any(ruling.passed is None for ruling in rulings):
        verdict |= {"status": "needs_review", "passed": None, "decided_by": None}
    elif rulings:
        verdict |= {"passed": not failed, "decided_by": max((r.by for r in failed or rulings), key=_RANK.index)}
    elif answers and all(answers[name].unscored == "not_applicable" for name in gating or answers):
        verdict |= {"passed": None, "decided_by": None}
    else:
        verdict |= {"passed": True, "decided_by": "judge" if rubric.criteria else "checks"}
    return grade.model_copy(update=verdict)


def _rule(scale: Scale, answer: CriterionGrade) -> _Ruling | None:
    """One criterion's part in the verdict, or None where it has none."""
    if answer.person is not None:
        return _Ruling(scale.passes(answer.person) is not False, "person")
    calibrated = answer.calibrated
    if answer.split or answer.unsure or (calibrated and calibrated.defers_to == "person"):
        return _Ruling(None, "judge")
    if not scale.gates or answer.unscored == "not_applicable":
        return None
    if answer.score is None:
        return _Ruling(None, "judge")
    if calibrated and calibrated.pass_probability is not None and not calibrated.defers_to:
        return _Ruling(calibrated.pass_probability >= 0.5, "calibration")
    return _Ruling(scale.passes(answer.score), "judge")


def _overall_score(rubric: Rubric, grade: Grade) -> float | None:
    if not rubric.criteria:
        return sum(check.passed for check in grade.checks) / len(grade.checks) if grade.checks else None
    total = weights = 0.0
    for name, answer in grade.criteria.items():
        if answer.expected is not None:
            low, high = rubric.scales[name].bounds
            weight = rubric.criteria[name].weight
            total += weight * (answer.expected - low) / (high - low)
            weights += weight
    return total / weights if weights else None
