"""Check: a test of an output that needs no judge. What each one does is in `judge.checks`."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, ConfigDict, Field, model_validator

from judge.core.base import Given, Name, Probability, Value
from judge.core.item import Content

Phrase = Annotated[str, Field(min_length=1, max_length=20_000, coerce_numbers_to_str=True)]
Phrases = Annotated[
    list[Phrase],
    Field(min_length=1, max_length=200),
    BeforeValidator(
        lambda given: given if isinstance(given, list) else [given], json_schema_input_type=Phrase | list[Phrase]
    ),
]


class BaseCheck(Given):
    type: str
    name: Name | None = None
    """What its result is called. By default, its type and field."""
    required: bool = True
    """A required check that fails makes the item fail, and no judge is asked."""
    field: Name | None = None
    """Check one part of a JSON output, such as `rent` or `tenants.0.name`."""


class Exact(BaseCheck):
    """The output is this text, apart from space around it."""

    type: Literal["exact"]
    value: Content = None
    """By default, the item's reference."""
    ignore_case: bool = False


class Contains(BaseCheck):
    """The output contains all, any or none of these phrases."""

    type: Literal["contains"]
    value: Phrases | None = None
    """By default, the item's reference."""
    match: Literal["all", "any", "none"] = "all"
    ignore_case: bool = False


class Regex(BaseCheck):
    """A regular expression, in RE2 syntax, matches the output."""

    type: Literal["regex"]
    pattern: str = Field(min_length=1, max_length=2000)
    match: Literal["anywhere", "whole", "none"] = "anywhere"


class Json(BaseCheck):
    """The output is valid JSON."""

    type: Literal["json"]


class JsonSchema(BaseCheck):
    """The output is JSON that fits this schema."""

    model_config = ConfigDict(serialize_by_alias=True)

    type: Literal["json_schema"]
    json_schema: dict[str, Content] = Field(alias="schema")


class Fields(BaseCheck):
    """The output is a JSON object with these fields, equal in type and value. It may have others."""

    type: Literal["fields"]
    value: Annotated[dict[str, Content], Field(min_length=1)] | None = None
    """By default, the item's reference."""


class Number(BaseCheck):
    """The one number in the output is near this one."""

    type: Literal["number"]
    value: float | None = None
    """By default, the item's reference."""
    tolerance: float = Field(0, ge=0)
    relative_tolerance: float = Field(0, ge=0)
    """A share of the expected value. The wider of the two tolerances applies."""


class InSource(BaseCheck):
    """Every value in the output appears in the item's context or input."""

    type: Literal["in_source"]


class Length(BaseCheck):
    """The output's length is within these bounds."""

    type: Literal["length"]
    min: int | None = Field(None, ge=0)
    max: int | None = Field(None, ge=0)
    unit: Literal["characters", "words"] = "characters"

    @model_validator(mode="after")
    def _has_bounds(self) -> Self:
        if not self.min and self.max is None:
            raise ValueError("give a max, or a min above 0")
        if self.max is not None and (self.min or 0) > self.max:
            raise ValueError("min must not be above max")
        return self


class Resembles(BaseCheck):
    """The output is close to this text: in wording (rouge_l) or in meaning (similarity)."""

    type: Literal["rouge_l", "similarity"]
    value: Phrase | None = None
    """By default, the item's reference."""
    min: Probability


class NoForbiddenTool(BaseCheck):
    """The output calls none of these tools."""

    type: Literal["no_forbidden_tool"]
    tools: Phrases
    """Names, in which * stands for anything."""


Check = Annotated[
    Exact | Contains | Regex | Json | JsonSchema | Fields | Number | InSource | Length | Resembles | NoForbiddenTool,
    Field(discriminator="type"),
]


class CheckResult(Value):
    name: str
    passed: bool
    required: bool
    reason: str
