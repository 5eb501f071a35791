"""Item: what is graded. An item is its id and its content."""

import json
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from judge.core.base import Given, Moment, Name, fingerprint
from judge.core.limits import MAX_FIELD, MB

MAX_NESTING = 32
TEXT_FIELDS = ("input", "output", "output_b", "context", "reference")
Source = Literal["production", "eval"]


def _nesting_within(value: object, allowed: int) -> bool:
    if not isinstance(value, dict | list):
        return True
    children = value.values() if isinstance(value, dict) else value
    return allowed > 0 and all(_nesting_within(child, allowed - 1) for child in children)


def _plain_json(value: Any) -> Any:
    if not _nesting_within(value, MAX_NESTING):
        raise ValueError(f"nested more than {MAX_NESTING} deep")
    try:
        text = (value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, allow_nan=False)).encode()
    except TypeError, ValueError:
        raise ValueError("must be valid Unicode text or JSON, without NaN") from None
    if len(text) > MAX_FIELD:
        raise ValueError(f"must be at most {MAX_FIELD // MB} MB")
    return value


def _tag_list(tags: object) -> object:
    return [f"{key}:{value}" for key, value in tags.items()] if isinstance(tags, dict) else tags or []


Content = Annotated[Any, AfterValidator(_plain_json)]
"""Text, or any JSON: an object, a list of chat messages, a list of passages."""
Tags = Annotated[
    list[Name],
    Field(max_length=50),
    BeforeValidator(_tag_list, json_schema_input_type=list[Name] | dict[str, str] | None),
]


def as_text(content: Content) -> str:
    """Text as it is; anything else as JSON with real characters."""
    if content is None or isinstance(content, str):
        return content or ""
    return json.dumps(content, ensure_ascii=False)


class ItemFacts(Given):
    """What is known about an item besides its text."""

    item_id: Name | None = None
    """Without one, the item is named by a hash of its content."""
    group: Name | None = None
    """Items of one group are never split between training and testing. By default, those with the same input."""
    model: Name | None = None
    """The model that wrote the output."""
    model_b: Name | None = None
    language: Name | None = None
    """A code such as en or th, or mixed. Detected when not given."""
    source: Source = "production"
    occurred_at: Moment | None = None
    tags: Tags = []


class ItemText(Given):
    """All that a judge or a reviewer may see of an item."""

    input: Content = None
    output: Content = None
    output_b: Content = None
    """The second output of a pair."""
    context: Content = None
    reference: Content = None

    @property
    def text_hash(self) -> str:
        return fingerprint(self.input, self.output, self.output_b, self.context, self.reference)


class Item(ItemText, ItemFacts):
    output: Content

    @model_validator(mode="after")
    def _has_output(self) -> Self:
        if self.output is None:
            raise ValueError("output must not be null; an empty output is written as an empty string")
        return self

    @property
    def content_hash(self) -> str:
        return content_hash(self.text_hash, self)

    @property
    def name(self) -> str:
        return self.item_id or self.content_hash


def content_hash(text_hash: str | None, facts: ItemFacts) -> str:
    """The producer is part of the content: the same words from two models are two outputs."""
    return fingerprint(text_hash, facts.model, facts.model_b)
