"""A grade in plain lines, for a tool that shows one text beside a pass or a fail."""

from judge.core.grade import CriterionGrade, Grade


def explain_grade(grade: Grade) -> str:
    lines = [f"{_headline(grade)} (rubric {grade.rubric} {grade.rubric_version}, judge {grade.judge})"]
    lines += [f"check {check.name}: {check.reason}" for check in grade.checks if not check.passed]
    lines += [f"{name}: {said}" for name, answer in grade.criteria.items() if (said := _answer(answer))]
    return "\n".join(lines)


def no_verdict_code(grade: Grade) -> str:
    """Why `passed` is null."""
    if grade.error:
        return grade.error.code
    return "not_applicable" if grade.status == "graded" else "needs_review"


def _headline(grade: Grade) -> str:
    if grade.passed is not None:
        overruled = {"person": " by a person's verdict", "calibration": " by the calibration"}
        return ("Passed" if grade.passed else "Failed") + overruled.get(grade.decided_by or "", "")
    if grade.error:
        return f"Not graded, {grade.error.code}: {grade.error.message}"
    if grade.status == "graded":
        return "Not graded: no criterion applies"
    return "Not graded, needs_review: a person must decide"


def _answer(answer: CriterionGrade) -> str | None:
    if answer.unscored in ("error", "check_failed"):
        return None
    facts = [(answer.unscored or "no score").replace("_", " ") if answer.score is None else _level(answer.score)]
    if answer.split:
        facts.append("the panel is split")
    if answer.unsure:
        facts.append("the judge is not trusted with this one")
    if answer.calibrated and answer.calibrated.pass_probability is not None:
        facts.append(f"{answer.calibrated.pass_probability:.0%} likely to pass a review")
    if answer.person is not None:
        facts.append(f"reviewers said {_level(answer.person)}")
    return f"{', '.join(facts)}. {answer.reason or ''}".strip()


def _level(score: float | str) -> str:
    if isinstance(score, bool):
        return "yes" if score else "no"
    return f"{score:.3g}" if isinstance(score, float) else str(score)
