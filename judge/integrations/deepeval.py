"""A metric for DeepEval."""

from pathlib import Path
from typing import Any

import anyio
from deepeval.metrics import BaseMetric
from deepeval.test_case import LLMTestCase

from judge.core.explanation import explain_grade
from judge.core.grade import Grade
from judge.core.rubric import Rubric
from judge.integrations.grading import AnyRubric, grade_output


class RubricMetric(BaseMetric):  # type: ignore[no-untyped-call]
    """Scores 1 where the output passes and 0 where it fails: the rubric decides that, not a threshold.

    DeepEval does not know which model wrote an output. Give `producer`, or `metadata={"model": ...}` on a test case.
    """

    def __init__(
        self,
        against: AnyRubric,
        *,
        rubric_version: str | None = None,
        judge: str | None = None,
        calibrated: bool = False,
        producer: str | None = None,
    ) -> None:
        # DeepEval copies a metric from the attributes that are named like these arguments. It reads one named
        # `rubric` as GEval's, and fails on ours.
        self.against, self.rubric_version, self.judge = against, rubric_version, judge
        self.calibrated, self.producer = calibrated, producer
        self.threshold, self.include_reason = 1.0, True
        self.grade: Grade | None = None

    @property
    def __name__(self) -> str:
        return self.against.name if isinstance(self.against, Rubric) else Path(self.against).name

    def measure(self, test_case: LLMTestCase, *args: Any, **kwargs: Any) -> float | None:  # type: ignore[override]
        """None where there is no verdict. `error` then says why."""
        return self._keep(self._grade(test_case))

    async def a_measure(self, test_case: LLMTestCase, *args: Any, **kwargs: Any) -> float | None:  # type: ignore[override]
        return self._keep(await anyio.to_thread.run_sync(self._grade, test_case, abandon_on_cancel=True))

    def _grade(self, case: LLMTestCase) -> Grade:
        self.score = self.success = self.reason = self.error = self.grade = None  # Left from the case before.
        retrieved = [each if isinstance(each, str) else each.context for each in case.retrieval_context or ()]
        return grade_output(
            self.against,
            case.actual_output,
            input=case.input,
            context=retrieved or case.context or None,
            reference=case.expected_output,
            model=(case.metadata or {}).get("model") or self.producer,
            rubric_version=self.rubric_version,
            judge=self.judge,
            calibrated=self.calibrated,
        )

    def _keep(self, grade: Grade) -> float | None:
        self.grade, self.evaluation_model, self.evaluation_cost = grade, grade.judge, grade.cost_usd
        self.score_breakdown = {name: answer.score for name, answer in grade.criteria.items()}
        self.success = bool(grade.passed)
        if grade.passed is None:
            self.error = explain_grade(grade)
        else:
            self.score, self.reason = float(grade.passed), explain_grade(grade)
        return self.score
