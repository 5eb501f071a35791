"""The check that an output calls no forbidden tool, in the shapes that providers and agent logs use."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import Any

from judge.checks.outcome import Failed, quote
from judge.checks.subject import Subject, structure
from judge.core.check import NoForbiddenTool

_CALL_KEYS = {"toolcalls", "toolcall", "tool", "toolname", "tooluse", "toolscalled", "function", "functioncall"}
_ARGUMENT_KEYS = {"arguments", "args"}
_CALL_IN_TEXT = re.compile(r"""["'](?:name|tool|tool_name|function)["']\s*:\s*["']([^"']{1,200})["']""")


def no_forbidden_tool(check: NoForbiddenTool, subject: Subject) -> str:
    called = list(dict.fromkeys(_calls(structure(subject.value))))
    for name in called:
        if any(fnmatchcase(name.strip().casefold(), forbidden.casefold()) for forbidden in check.tools):
            raise Failed(f"Calls the forbidden tool {quote(name)}.")
    return f"Calls only {quote(called)}." if called else "The output holds no tool call."


def _calls(value: Any, *, is_call: bool = False) -> Iterator[str]:
    if isinstance(value, str):
        # Some models write a call into their prose, and a reply that was cut off is no longer JSON.
        yield from _CALL_IN_TEXT.findall(value) or ([value] if is_call else [])
    elif isinstance(value, list):
        for entry in value:
            yield from _calls(entry, is_call=is_call)
    elif isinstance(value, dict):
        is_call = is_call or str(value.get("type")).endswith(("_use", "call")) or bool(_ARGUMENT_KEYS & value.keys())
        for key, child in value.items():
            if key == "name":
                yield from _calls(child, is_call=is_call)
            elif not (is_call and key in (*_ARGUMENT_KEYS, "input")):
                yield from _calls(child, is_call=key.replace("_", "").lower() in _CALL_KEYS)
