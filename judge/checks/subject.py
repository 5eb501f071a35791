"""What a check looks at: an output or one field of it, as text or as JSON, and the value expected there."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from pydantic_core import from_json

from judge.checks.outcome import CheckError, Failed
from judge.core.item import Content, ItemText, as_text

# Any other escape is matched too, so that the "u" after an escaped backslash starts nothing.
_ESCAPE = re.compile(r"((?:\\u(?!00[0-7])[0-9a-fA-F]{4})+)|\\.")


@dataclass(frozen=True, slots=True)
class Subject:
    item: ItemText
    output: Content
    field: str | None

    @property
    def value(self) -> Content:
        """The output as it was given, or its field."""
        return self.json if self.field else self.output

    @property
    def text(self) -> str:
        return readable(self.value)

    @property
    def json(self) -> Any:
        try:
            return _at(parse(self.output), self.field)
        except ValueError as error:
            raise Failed(f"The output is not valid JSON: {error}.") from None
        except LookupError:
            raise Failed(f"The output has no field {self.field}.") from None

    def expected(self, given: Content) -> Content:
        """The check's own value, or else the reference. A structured reference is read at the check's field."""
        if given is not None:
            return given
        reference = self.item.reference
        if reference is None:
            raise CheckError("missing_reference", "give the check a value, or the item a reference")
        if not self.field or not isinstance(structured := structure(reference), dict | list):
            return reference
        try:
            return _at(structured, self.field)
        except LookupError:
            if isinstance(structured, list):
                return structured
            raise CheckError("missing_reference", f"the item's reference has no field {self.field}") from None


def parse(content: Content) -> Any:
    """Read text as strict JSON. Raises ValueError."""
    return from_json(content, allow_inf_nan=False) if isinstance(content, str) else content


def structure(content: Content) -> Content:
    """An object or a list, also when it comes as text, as from a spreadsheet. Anything else is left as it is."""
    try:
        parsed = parse(content)
    except ValueError:
        return content
    return parsed if isinstance(parsed, dict | list) else content


def readable(content: Content) -> str:
    """As text. Most JSON writers escape Thai and Chinese, which would hide them from a search and inflate a length."""
    text = as_text(content)
    if "\\u" not in text or isinstance(structure(text), str):
        return text
    return _ESCAPE.sub(lambda escape: from_json(f'"{escape[1]}"') if escape[1] else escape[0], text)


def leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, dict | list):
        for child in value.values() if isinstance(value, dict) else value:
            yield from leaves(child)
    else:
        yield value


def _at(value: Any, field: str | None) -> Any:
    for step in field.split(".") if field else ():
        if isinstance(value, list) and step.isdecimal():
            value = value[int(step)]
        elif isinstance(value, dict):
            value = value[step]
        else:
            raise LookupError(step)
    return value
