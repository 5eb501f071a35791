"""Grades made from scores that a judge gave elsewhere."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from judge.core.errors import BadInput, Problem
from judge.core.grade import CriterionGrade, Grade, ImportedScore
from judge.core.identity import identify, relation
from judge.core.item import ItemFacts
from judge.core.rubric import Rubric
from judge.core.scale import Scale, level_key
from judge.grading.cross_model import producers_of
from judge.grading.panel import combine

_UNSCORED = CriterionGrade(unscored="error")


def imported_grade(
    rubric: Rubric,
    item: ItemFacts,
    content_hash: str,
    scores: Sequence[ImportedScore],
    earlier: Grade | None,
    aliases: Mapping[str, str],
) -> Grade:
    """One item's grade. The scores add to an earlier import, and several judges form a panel."""
    answers: dict[str, dict[str, CriterionGrade]] = defaultdict(dict)
    for judge, grade in (member_grades(earlier) or {earlier.judge: earlier} if earlier else {}).items():
        answers[judge] = {name: answer for name, answer in grade.criteria.items() if answer.score is not None}
    for (judge, criterion), answer in _answers(rubric, scores).items():
        answers[judge][criterion] = answer
    grade = combine(rubric, [_grade(rubric, item, judge, criteria, aliases) for judge, criteria in answers.items()])
    grade.criteria = dict.fromkeys(rubric.criteria, _UNSCORED) | grade.criteria
    grade.content_hash = content_hash
    return grade


def member_grades(panel: Grade) -> dict[str, Grade]:
    """What each member of a panel said, as a grade of its own. Empty for a single judge."""
    answers: dict[str, dict[str, CriterionGrade]] = defaultdict(dict)
    for criterion, answer in panel.criteria.items():
        for judge, signal in (answer.members or {}).items():
            answers[judge][criterion] = _UNSCORED if signal.score is None else CriterionGrade(**vars(signal))
    unscored = dict.fromkeys(panel.criteria, _UNSCORED)
    return {
        judge: panel.model_copy(update={"judge": judge, "criteria": unscored | own}) for judge, own in answers.items()
    }


def _answers(rubric: Rubric, scores: Sequence[ImportedScore]) -> dict[tuple[str, str], CriterionGrade]:
    answers: dict[tuple[str, str], CriterionGrade] = {}
    for row in scores:
        scale = rubric.scale_of(row.criterion)
        try:
            answer = _answer(scale, row)
        except ValueError as error:
            raise BadInput(f"Item {row.item_id!r}, {row.criterion}: {error}.", code="off_scale") from None
        first = answers.setdefault((row.judge, row.criterion), answer)
        if first.score == answer.score:
            continue
        if scale.kind != "pair":
            raise BadInput(f"Item {row.item_id!r} has two different {row.criterion} scores from {row.judge!r}.")
        # A pair is listed once for each order in which it was shown.
        tie = CriterionGrade(score="tie", expected=scale.number("tie"), method="imported", order_flipped=True)
        answers[row.judge, row.criterion] = _UNSCORED if None in (first.score, answer.score) else tie
    return answers


def _answer(scale: Scale, row: ImportedScore) -> CriterionGrade:
    if row.score is None:
        return _UNSCORED
    score = scale.read_score(row.score)
    probabilities = None
    if row.probabilities and (total := sum(row.probabilities.values())):
        probabilities = {level_key(scale.read(level)): share / total for level, share in row.probabilities.items()}
        if len(probabilities) < len(row.probabilities):
            raise ValueError("probabilities gives one level twice, in different spellings")
    expected = None
    if scale.numeric:
        expected = scale.expected(probabilities) if probabilities else scale.number(score)
    return CriterionGrade(
        score=score, expected=expected, probabilities=probabilities, reason=row.reason, method="imported"
    )


def _grade(
    rubric: Rubric, item: ItemFacts, judge: str, answers: dict[str, CriterionGrade], aliases: Mapping[str, str]
) -> Grade:
    producers = [identify(name, aliases) if name else None for name in producers_of(rubric, item)]
    scored = any(answer.score is not None for answer in answers.values())
    return Grade(
        item_id=item.item_id or "",
        rubric=rubric.name,
        rubric_version=rubric.version,
        judge=judge,
        criteria=answers,
        cross_model=relation(identify(judge, aliases), producers),
        error=None if scored else Problem(code="no_verdict", message="The imported rows hold no score."),
        language=item.language,
        checks=[],  # Copying the defaults would take a tenth of an import's time.
        attempts=[],
    )
