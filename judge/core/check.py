"""Check: a test of an output that needs no model."""

from judge.core.base import Given, Value


class Check(Given):
    type: str
    required: bool = True


class CheckResult(Value):
    name: str
    passed: bool
    required: bool
    reason: str
