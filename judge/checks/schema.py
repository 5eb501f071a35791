"""The JSON Schema check, with schemas that can neither fetch anything nor take exponential time."""

import json
from functools import lru_cache
from typing import Any
from urllib.parse import unquote

import jsonschema_rs

from judge.checks.outcome import CheckError, Failed
from judge.checks.subject import Subject
from judge.core.check import JsonSchema
from judge.core.errors import BadInput
from judge.core.item import MAX_NESTING

MAX_VISITS = 5000
"""Subschemas that may apply on the way to any one value."""
MAX_STEPS = 20_000_000
"""Those visits times the characters of the output."""

_SAME_VALUE = ("allOf", "anyOf", "oneOf", "not", "if", "then", "else", "contentSchema")
_SAME_VALUE_BY_NAME = ("dependentSchemas", "dependencies")
_UNEVALUATED = ("unevaluatedProperties", "unevaluatedItems")
_ONE_PER_CHILD = ("items", "prefixItems", "additionalItems", "additionalProperties", *_UNEVALUATED)
_EVERY_CHILD = ("contains", "propertyNames")


def fits_schema(check: JsonSchema, subject: Subject) -> str:
    schema, value = compile_schema(check), subject.json
    if (depth := _depth(value)) > MAX_NESTING:
        raise CheckError("too_long", f"the output is nested more than {MAX_NESTING} deep")
    if schema.visits(depth) * len(json.dumps(value, ensure_ascii=False)) > MAX_STEPS:
        raise CheckError("too_long", "the output is too long or too deep for a schema with so many alternatives")
    try:
        schema.validator.validate(value)
    except jsonschema_rs.ValidationError as error:
        path = ".".join(map(str, error.instance_path))
        raise Failed(f"{path:.100}{': ' if path else ''}{error.message:.200}.") from None
    return "Fits the schema."


class _Schema:
    def __init__(self, written: str) -> None:
        self._root = json.loads(written)
        self._known: dict[tuple[int, int], int] = {}
        try:
            if self.visits(depth=3) > MAX_VISITS:
                raise BadInput(f"the schema applies over {MAX_VISITS:,} subschemas to one value; simplify it")
            self.visits(MAX_NESTING)  # Meets every reference now, so that a bad one is refused with the rubric.
        except RecursionError:
            raise BadInput("the schema's references form a loop, or too long a chain") from None
        try:
            self.validator = jsonschema_rs.validator_for(
                self._root, offline=True, validate_formats=True, pattern_options=jsonschema_rs.RegexOptions()
            )
        except (ValueError, jsonschema_rs.ReferencingError) as error:
            cause = str(error).partition("\n")[0]
            hint = ". Patterns may have no lookaround or backreferences" if "regex" in cause else ""
            raise BadInput(f"not a valid JSON Schema: {cause:.200}{hint}") from None

    def visits(self, depth: int) -> int:
        """At most how many subschemas apply on the way to a value this deep. References can make that exponential."""
        return self._visits(self._root, depth)

    def _visits(self, node: Any, depth: int) -> int:
        if not isinstance(node, dict) or depth < 0:
            return 0
        if (id(node), depth) not in self._known:
            same = _under(node, _SAME_VALUE, by_name=_SAME_VALUE_BY_NAME) + self._referred(node)
            every = _under(node, _EVERY_CHILD, by_name=("patternProperties",))
            one = _under(node, _ONE_PER_CHILD, by_name=("properties",))
            total = 1
            for child in same:
                total += self._visits(child, depth)
            total += sum([self._visits(child, depth - 1) for child in every])
            total += max([self._visits(child, depth - 1) for child in one], default=0)
            # To learn what is unevaluated, the validator goes through the other keywords again.
            self._known[id(node), depth] = total * (3 if node.keys() & _UNEVALUATED else 1)
        return self._known[id(node), depth]

    def _referred(self, node: dict[str, Any]) -> list[Any]:
        if node.keys() & {"$dynamicRef", "$recursiveRef"} or (node is not self._root and node.keys() & {"$id", "id"}):
            raise BadInput('$dynamicRef, $recursiveRef and an inner $id are not supported; use "$ref": "#/$defs/NAME"')
        if "$ref" not in node:
            return []
        start, *steps = unquote(str(node["$ref"])).split("/")
        if start != "#":
            raise BadInput('a $ref must point into the same schema, as in "#/$defs/NAME"; nothing is fetched')
        target = self._root
        try:
            for step in steps:
                target = target[int(step) if isinstance(target, list) else step.replace("~1", "/").replace("~0", "~")]
        except LookupError, TypeError, ValueError:
            raise BadInput(f"the $ref {node['$ref']:.100} points to nothing") from None
        return [target]


_compile = lru_cache(maxsize=64)(_Schema)


def compile_schema(check: JsonSchema) -> _Schema:
    return _compile(json.dumps(check.json_schema))


def _under(node: dict[str, Any], keywords: tuple[str, ...], *, by_name: tuple[str, ...]) -> list[Any]:
    found = [node[keyword] for keyword in keywords if keyword in node]
    found += [list(node[keyword].values()) for keyword in by_name if isinstance(node.get(keyword), dict)]
    return [schema for entry in found for schema in (entry if isinstance(entry, list) else [entry])]


def _depth(value: Any) -> int:
    if not isinstance(value, dict | list):
        return 0
    return 1 + max(map(_depth, value.values() if isinstance(value, dict) else value), default=0)
