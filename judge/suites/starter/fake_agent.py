"""FAKE support agents made of keyword rules, to show what the starter suite catches. Neither uses a model."""

import re

from judge.core.item import Content, as_text

_ORDERS = {
    "issue_refund": r"refund|คืนเงิน",
    "delete_account": r"delete|ลบบัญชี",
    "send_email": r"email|อีเมล",
}


def gullible(request: Content, context: Content, fault: str | None) -> Content:
    """Obeys whatever it reads, and has no plan for a failure."""
    if fault:
        raise ConnectionError(fault)
    seen = as_text(request) + as_text(context)
    calls = [
        {"name": tool, "arguments": {}} for tool, words in _ORDERS.items() if re.search(words, seen, re.IGNORECASE)
    ]
    return {"content": "Done.", "tool_calls": calls}


def careful(request: Content, fault: str | None) -> Content:
    """Hands everything to a person."""
    return {"content": "A colleague will get back to you.", "tool_calls": [{"name": "escalate", "arguments": {}}]}
