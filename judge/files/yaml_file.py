"""Any pydantic model from and to YAML, with errors that name the line."""

import io
from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails
from ruamel.yaml import YAML
from ruamel.yaml.scalarstring import DoubleQuotedScalarString, LiteralScalarString

from judge.core.errors import BadInput, describe_field
from judge.files.source import File, as_lines, bad_input, open_bytes
from judge.files.yaml_tree import MAX_CHARACTERS, Node, parse_tree

_YAML_1_1_BOOLEANS = {"yes", "no", "on", "off"}


def read_yaml[Model: BaseModel](file: File, model: type[Model], defaults: Mapping[str, str] | None = None) -> Model:
    return parse_yaml(read_text(file), model, file.name, defaults)


def read_text(file: File) -> str:
    with open_bytes(file) as stream:
        return as_lines(stream).read(MAX_CHARACTERS + 1)


def parse_yaml[Model: BaseModel](
    text: str, model: type[Model], name: str = "YAML", defaults: Mapping[str, str] | None = None
) -> Model:
    """`name` is what messages call the text. `defaults` fills in top-level fields that it leaves out."""
    root = parse_tree(text, name)
    if not isinstance(root.content, dict):
        raise bad_input(name, f"expected fields such as `{next(iter(model.model_fields))}: ...`", root.line)
    root.content = {field: Node(value, 1, 1) for field, value in (defaults or {}).items()} | root.content
    while True:
        try:
            return model.model_validate(root.value())
        except ValidationError as error:
            details = error.errors()
        # Where text is wanted, `true` and `1.10` are the text that was written.
        wanted_as_text = [_locate(root, detail)[1][-1] for detail in details if detail["type"] == "string_type"]
        if not (
            retyped := [node for node in wanted_as_text if node.typed and node.value() not in (None, node.content)]
        ):
            raise _refusal(name, root, model, details)
        for node in retyped:
            node.typed = False


def to_yaml(value: BaseModel) -> str:
    """Tidy YAML, with defaults left out."""
    return dump(styled(value.model_dump(mode="json", exclude_defaults=True, by_alias=True)))


def editor() -> YAML:
    """Loads and dumps with comments and quotes kept."""
    yaml = YAML()
    yaml.preserve_quotes = True
    yaml.width = MAX_CHARACTERS
    yaml.indent(mapping=2, sequence=4, offset=2)
    return yaml


def dump(document: object) -> str:
    text = io.StringIO()
    editor().dump(document, text)
    return text.getvalue()


def styled(value: Any) -> Any:
    """Text of several lines as a block, whole-number keys bare, and quotes on whatever would read back otherwise."""
    if isinstance(value, dict):
        return {_styled_key(key): styled(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [styled(inner) for inner in value]
    if not isinstance(value, str):
        return value
    if "\n" in value and value.replace("\n", "").isprintable() and value.rstrip("\n") == value.strip() != "":
        return LiteralScalarString(value)
    reads_back = (
        value.isprintable()
        and value.lower() not in _YAML_1_1_BOOLEANS
        and Node(value, 1, 1, typed=True).value() == value
    )
    return value if reads_back else DoubleQuotedScalarString(value)


def _styled_key(key: str) -> object:
    if type(number := Node(key, 1, 1, typed=True).value()) is int:
        return number
    return key if key.isprintable() else DoubleQuotedScalarString(key)


def _locate(root: Node, detail: ErrorDetails) -> tuple[list[int | str], list[Node]]:
    """The nodes down to an error. Steps that are not in the file, such as a union's member, are passed over."""
    path: list[int | str] = []
    nodes = [root]
    for step in detail["loc"]:
        content = nodes[-1].content
        if isinstance(content, dict) and str(step) in content:
            nodes.append(content[str(step)])
        elif isinstance(content, list) and isinstance(step, int) and step < len(content):
            nodes.append(content[step])
        else:
            continue
        path.append(step)
    return path, nodes


def _refusal(name: str, root: Node, model: type[BaseModel], details: list[ErrorDetails]) -> BadInput:
    # A misspelt field is also a missing one, and the misspelling is the cause.
    causes = [detail for detail in details if detail["type"] == "extra_forbidden"] or details
    messages: dict[tuple[int, int], str] = {}
    for detail in causes[:5]:
        path, nodes = _locate(root, detail)
        node, message = nodes[-1], detail["msg"]
        if detail["type"] == "extra_forbidden" and len(nodes) > 1:
            message = "unknown field" + _suggestion(model, str(path[-1]), nodes[-2])
        elif detail["type"] == "missing":
            message = f"`{detail['loc'][-1]}` is missing"
        elif node.typed and node.content == "" and len(nodes) > 1 and nodes[-2].line == node.line:
            message = "has no value. Inside { }, put quotes around text that has a comma"
        elif detail["type"] == "string_type" and not isinstance(node.content, str):
            message = "must be text. Put quotes around text that has a colon or starts with a bracket"
        refusal = bad_input(name, describe_field(tuple(path), message), node.line, node.column)
        messages.setdefault((node.line, node.column), str(refusal))
    return BadInput("\n".join(messages[place] for place in sorted(messages)))


def _suggestion(model: type[BaseModel], written: str, parent: Node) -> str:
    """The near miss, from the model whose fields best match those written beside it."""
    schema = model.model_json_schema()
    shapes = [list(shape.get("properties", ())) for shape in (schema, *schema.get("$defs", {}).values())]
    beside = set(parent.content) if isinstance(parent.content, dict) else set()
    shapes = [fields for fields in shapes if written not in fields]
    shared = max((len(beside.intersection(fields)) for fields in shapes), default=0)
    likely = [fields for fields in shapes if len(beside.intersection(fields)) == shared]
    if close := get_close_matches(written.lower(), [field for fields in likely for field in fields], n=1):
        return f". Did you mean `{close[0]}`?"
    return f". The fields here are {', '.join(likely[0])}" if len(likely) == 1 else ""
