"""A scorer for Inspect."""

from functools import partial

import anyio
from inspect_ai.scorer import CORRECT, INCORRECT, Score, Scorer, Target, accuracy, scorer, stderr
from inspect_ai.solver import TaskState

from judge.core.explanation import explain_grade, no_verdict_code
from judge.integrations.grading import AnyRubric, grade_output


@scorer(metrics=[accuracy(), stderr()])
def meets_rubric(
    rubric: AnyRubric,
    *,
    rubric_version: str | None = None,
    judge: str | None = None,
    calibrated: bool = False,
    producer: str | None = None,
) -> Scorer:
    """Correct where the output passes. A sample's target is the reference, and its `metadata["context"]` the context.

    `producer` is needed only where the task's model did not write the output.
    """

    async def score(state: TaskState, target: Target) -> Score:
        output, asked = state.output.completion, state.input
        grading = partial(
            grade_output,
            rubric,
            output,
            input=asked if isinstance(asked, str) else [{"role": each.role, "content": each.text} for each in asked],
            context=state.metadata.get("context"),
            reference=(list(target) if len(target) > 1 else target.text) or None,
            model=producer or (None if state.model.api == "none" else str(state.model)),
            rubric_version=rubric_version,
            judge=judge,
            calibrated=calibrated,
        )
        grade = await anyio.to_thread.run_sync(grading, abandon_on_cancel=True)
        explanation, metadata = explain_grade(grade), {"grade": grade.model_dump(mode="json")}
        if grade.passed is None:
            reason = "grader_failed" if grade.error else no_verdict_code(grade)
            return Score.unscored(reason=reason, answer=output, explanation=explanation, metadata=metadata)
        value = CORRECT if grade.passed else INCORRECT
        return Score(value=value, answer=output, explanation=explanation, metadata=metadata)

    return score
