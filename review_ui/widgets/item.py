"""An item, laid out for reading. Its text is escaped, and never read as Markdown or HTML."""

import json
import re
from typing import Any

import streamlit as st

from judge.core.item import Content, ItemText
from review_ui.widgets.text import escape, paragraph

_FENCED = re.compile(r"(^```[^`\n]*\n.*?(?:^```[ \t]*$|\Z))", re.MULTILINE | re.DOTALL)
_PASSAGE_KEYS = ("text", "content", "page_content")


def show_item(item: ItemText) -> None:
    st.html(item_html(item))


def item_html(item: ItemText) -> str:
    """What was asked, then what is to be judged, then what it may be checked against."""
    if item.output_b is None:
        judged = _section("Output", item.output, "cj-judged")
    else:
        sides = _section("Output A", item.output, "cj-judged") + _section("Output B", item.output_b, "cj-judged")
        judged = f'<div class="cj-pair">{sides}</div>'
    sources = _section("Context", item.context) + _section("Reference answer", item.reference)
    return f'<div class="cj-item">{_section("Input", item.input)}{judged}{sources}</div>'


def _section(title: str, content: Content, style: str = "") -> str:
    if content is None:
        return ""
    body = _content(content) or paragraph("(empty)", "cj-quiet")
    return f'<section class="cj-section {style}"><h6>{title}</h6><div class="cj-body">{body}</div></section>'


def _content(content: Content) -> str:
    if content is None or isinstance(content, str):
        return _prose(content or "")
    if _is_turn(content):
        return _turn(content)
    if isinstance(content, list) and content:
        if all(map(_is_turn, content)):
            return "".join(map(_turn, content))
        if all(isinstance(entry, str) or _passage_key(entry) for entry in content):
            return f'<ol class="cj-passages">{"".join(f"<li>{_passage(entry)}</li>" for entry in content)}</ol>'
    return _json(content)


def _prose(text: str) -> str:
    """Code keeps its columns. It is not reformatted, since its format may be what is judged."""
    if text.lstrip().startswith(("{", '["', "[{", "[\n")) and text.rstrip().endswith(("}", "]")):
        return _code(text)
    parts = enumerate(_FENCED.split(text))
    return "".join((_code if at % 2 else paragraph)(part.strip("\n")) for at, part in parts if part.strip())


def _is_turn(entry: object) -> bool:
    return isinstance(entry, dict) and ("tool_calls" in entry or {"role", "content"} <= entry.keys())


def _turn(turn: dict[str, Any]) -> str:
    role, content, calls = turn.get("role") or "assistant", turn.get("content"), turn.get("tool_calls") or []
    body = "".join(map(_part, content)) if isinstance(content, list) else _content(content)
    body += "".join(map(_tool_call, calls if isinstance(calls, list) else [calls]))
    style = "cj-asks" if role == "user" else ""
    speaker = escape("tool result" if role == "tool" else role)
    rest = _rest(turn, "role", "content", "tool_calls", "tool_call_id")
    return f'<div class="cj-turn {style}"><div class="cj-speaker">{speaker}</div>{body}{rest}</div>'


def _part(part: Any) -> str:
    kind = part.get("type") if isinstance(part, dict) else None
    if kind == "text" and "text" in part:
        return _content(part["text"])
    return _tool_call(part) if kind == "tool_use" else _content(part)


def _tool_call(call: Any) -> str:
    call = call.get("function", call) if isinstance(call, dict) else call
    if not (isinstance(call, dict) and "name" in call):
        return _json(call)
    arguments: object = next((call[key] for key in ("arguments", "input", "args") if key in call), {})
    shown = _code(arguments) if isinstance(arguments, str) else _json(arguments)
    return f'<div class="cj-call">Calls the tool <b>{escape(call["name"])}</b>{shown}</div>'


def _passage_key(entry: object) -> str | None:
    return next((key for key in _PASSAGE_KEYS if isinstance(entry, dict) and isinstance(entry.get(key), str)), None)


def _passage(entry: Any) -> str:
    key = _passage_key(entry)
    return _prose(entry[key]) + _rest(entry, key) if key else _prose(entry)


def _rest(entry: dict[str, Any], *shown: str) -> str:
    """The judge read these fields, so the reviewer must be able to."""
    rest = {key: value for key, value in entry.items() if key not in shown and value is not None}
    return paragraph(json.dumps(rest, ensure_ascii=False)[1:-1], "cj-quiet") if rest else ""


def _json(content: object) -> str:
    return _code(json.dumps(content, ensure_ascii=False, indent=2))


def _code(text: str) -> str:
    return f'<div class="cj-code" dir="ltr">{escape(text)}</div>'
