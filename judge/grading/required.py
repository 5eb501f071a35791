"""A criterion that needs a field which the item lacks is reported, and never put to a judge."""

from judge.core.errors import Problem
from judge.core.grade import CriterionGrade, Grade
from judge.core.item import Content, Item
from judge.core.rubric import Rubric
from judge.grading.grades import failed
from judge.grading.judge import Judge
from judge.grading.memo import per_rubric


class RequiredFields:
    def __init__(self, judge: Judge) -> None:
        self.name, self._judge = judge.name, judge

    async def grade(self, rubric: Rubric, item: Item) -> Grade:
        if not (missing := missing_fields(rubric, item)):
            return await self._judge.grade(rubric, item)
        if len(missing) < len(rubric.criteria):
            grade = await self._judge.grade(without(rubric, frozenset(missing)), item)
        else:
            grade = failed(rubric, item, self.name, Problem(code="missing_field", message=next(iter(missing.values()))))
        criteria = {
            name: CriterionGrade(unscored="missing_field", reason=missing[name])
            if name in missing
            else grade.criteria[name]
            for name in rubric.criteria
        }
        return grade.model_copy(update={"criteria": criteria, "rubric_version": rubric.version})


def missing_fields(rubric: Rubric, item: Item) -> dict[str, str]:
    """The criteria that cannot be scored, each with the reason."""
    missing = {}
    for name, criterion in rubric.criteria.items():
        absent: list[str] = [field for field in criterion.requires if _is_blank(getattr(item, field))]
        if rubric.compare and item.output_b is None:
            absent.append("output_b")
        if absent:
            missing[name] = f"The item has no {' or '.join(absent)}, which {name} needs."
    return missing


@per_rubric
def without(rubric: Rubric, names: frozenset[str]) -> Rubric:
    examples = [
        example.model_copy(update={"scores": scores})
        for example in rubric.examples
        if (scores := {name: score for name, score in example.scores.items() if name not in names})
    ]
    criteria = {name: criterion for name, criterion in rubric.criteria.items() if name not in names}
    return rubric.changed(criteria=criteria, examples=examples, checks=[])


def _is_blank(content: Content) -> bool:
    """An empty cell is a missing field. An empty list is not: it says that nothing was retrieved."""
    return content is None or (isinstance(content, str) and not content.strip())
