"""What every noun shares: model settings, identifiers and content hashes."""

import hashlib
import json
import secrets
from contextlib import suppress
from datetime import UTC, datetime
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    GetCoreSchemaHandler,
    GetJsonSchemaHandler,
    model_validator,
)
from pydantic_core import CoreSchema

from judge.core.field_docs import field_doc

_MOST_FIELDS = 1000


class Value(BaseModel):
    """Something we produce. Unknown fields are ignored, so an older client can read a newer server."""

    # Validators are built on first use, which keeps importing the client quick.
    model_config = ConfigDict(allow_inf_nan=False, defer_build=True)

    @classmethod
    def __get_pydantic_json_schema__(cls, core_schema: CoreSchema, handler: GetJsonSchemaHandler) -> dict[str, Any]:
        """The docstring under a field is its description."""
        schema = handler(core_schema)
        properties = handler.resolve_ref_schema(schema).get("properties", {})
        for name, field in cls.model_fields.items():
            if (key := field.alias or name) in properties and (doc := field_doc(cls, name)):
                properties[key].setdefault("description", doc)
        return schema

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: GetCoreSchemaHandler, /) -> CoreSchema:
        schema = handler(source)
        with suppress(LookupError):  # A model that contains itself is met again before it is finished.
            _stop_at_first_fault(handler.resolve_ref_schema(schema))
        return schema


def _stop_at_first_fault(schema: Any) -> None:
    """In every list and mapping. Describing all the faults that fit in a few megabytes would take gigabytes."""
    if schema["type"] in ("list", "dict"):
        schema["fail_fast"] = True
    inner = [schema.get(part) for part in ("schema", "items_schema", "values_schema")]
    for each in schema["fields"].values() if schema["type"] == "model-fields" else inner:
        if isinstance(each, dict):
            _stop_at_first_fault(each)


class Given(Value):
    """Something a user writes. An unknown field is a typo, so it is refused."""

    # FastAPI cannot take a request body whose validator is built late.
    model_config = ConfigDict(extra="forbid", defer_build=False)

    @model_validator(mode="before")
    @classmethod
    def _has_few_fields(cls, given: Any) -> Any:
        """Otherwise each unknown field is described, which for a large object takes seconds."""
        if isinstance(given, dict) and len(given) > _MOST_FIELDS:
            raise ValueError(f"has {len(given):,} fields, and takes only {', '.join(cls.model_fields)}")
        return given


def _in_utc(moment: datetime) -> datetime:
    if not 1900 < moment.year < 9000:
        raise ValueError("the year must be between 1900 and 9000")
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


Moment = Annotated[datetime, AfterValidator(_in_utc)]
NAME_PATTERN, SLUG_PATTERN = r"^[^\x00-\x1f]+$", r"^[A-Za-z0-9][A-Za-z0-9_.-]*$"
Name = Annotated[str, Field(min_length=1, max_length=300, pattern=NAME_PATTERN, coerce_numbers_to_str=True)]
Slug = Annotated[str, Field(min_length=1, max_length=100, pattern=SLUG_PATTERN)]
Probability = Annotated[float, Field(ge=0, le=1)]

_canonical = json.JSONEncoder(sort_keys=True, separators=(",", ":")).encode


def fingerprint(*parts: object) -> str:
    """Name JSON values by their content. Stored ids depend on it, so it must never change."""
    return hashlib.sha256(_canonical(parts).encode()).hexdigest()[:24]


def new_id() -> str:
    return secrets.token_hex(12)


def now() -> datetime:
    return datetime.now(UTC)
