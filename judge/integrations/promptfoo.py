"""promptfoo's Python assertion. Import `get_assert` in the file that the assertion names."""

from typing import Any

from pydantic import ValidationError

from judge.core.base import Name
from judge.core.errors import BadInput, explain
from judge.core.explanation import explain_grade
from judge.core.grade import GradeOptions
from judge.core.item import Content
from judge.core.promptfoo import AssertionContext, AssertionResult, model_of
from judge.core.rubric import Rubric
from judge.integrations import NotGraded
from judge.integrations.grading import grade_output


class _Config(GradeOptions):
    rubric: str | Rubric
    producer: Name | None = None
    calibrated: bool = False


def get_assert(output: Content, context: dict[str, Any]) -> dict[str, Any]:
    try:
        config = _Config.model_validate(context.get("config") or {})
    except ValidationError as error:
        raise BadInput(f"The assertion's config: {explain(error)}") from None
    grade = grade_output(
        config.rubric,
        output,
        model=model_of(config.producer) or _producer(context.get("provider") or {}),
        **AssertionContext.model_validate(context).item_fields(),
        **config.model_dump(exclude={"rubric", "producer"}),
    )
    if grade.passed is None:
        # `not-python` would turn a returned fail into a pass. It leaves an exception alone.
        raise NotGraded(explain_grade(grade))
    return AssertionResult.of(grade).model_dump()


def _producer(provider: dict[str, Any]) -> str | None:
    """promptfoo sends its provider object as JSON, and each kind of provider keeps the model somewhere else."""
    named = provider.get("modelName") or provider.get("deploymentName") or (provider.get("config") or {}).get("model")
    return named if isinstance(named, str) else model_of(provider.get("id"))
