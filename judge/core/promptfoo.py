"""What promptfoo sends and reads. Its webhook, Python assertion and `llm-rubric` grader share these."""

import re
from typing import Any, Self

from pydantic import ConfigDict, Field

from judge.core.base import Probability, Value
from judge.core.explanation import explain_grade
from judge.core.grade import Grade
from judge.core.item import Content

_RUNS_CODE = re.compile(r"(exec|python|golang|ruby|package|webhook|promptfoo):|\w+://")
# What follows the colon of Ollama's `llama3:8b` or `mistral:latest` is a tag, so what precedes it is no provider.
_API_STYLE = re.compile(
    r"^([\w-]+):(?!latest$|[\d.x]+b\b)(?:(?:chat|completion|messages|responses|converse|text-generation):)?"
)


class Variables(Value):
    context: Content = None
    reference: Content = None


class AssertionContext(Value):
    prompt: Content = None
    vars: Variables = Field(default_factory=Variables)
    """The test's variables. Only `context` and `reference` are read."""

    def item_fields(self) -> dict[str, Any]:
        return {"input": self.prompt, "context": self.vars.context, "reference": self.vars.reference}


class AssertionResult(Value):
    model_config = ConfigDict(serialize_by_alias=True, validate_by_name=True)

    passed: bool = Field(validation_alias="pass", serialization_alias="pass")
    score: Probability
    reason: str

    @classmethod
    def of(cls, grade: Grade) -> Self:
        """For a grade with a verdict. promptfoo needs a number, even where the rubric has none to weigh."""
        score = float(bool(grade.passed)) if grade.score is None else round(grade.score, 6)
        return cls(passed=bool(grade.passed), score=score, reason=explain_grade(grade))


def model_of(provider_id: str | None) -> str | None:
    """`openai:chat:gpt-4o` as `openai/gpt-4o`. A script or a URL names no model, and may hold a secret."""
    if not provider_id or provider_id in ("echo", "http", "https") or _RUNS_CODE.match(provider_id):
        return None
    return _API_STYLE.sub(r"\1/", provider_id)
