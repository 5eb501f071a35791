"""The three ways a check ends: it returns why it passed, raises `Failed`, or raises `CheckError`."""

import json

from judge.core.errors import Problem


class Failed(Exception):
    """The output does not meet the check. The message is the reason."""


class CheckError(Exception):
    """A check could not run, which is neither a pass nor a fail."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.problem = Problem(code=code, message=message)


def require(passed: bool, reason: str) -> str:
    """For a measurement, whose reason reads the same either way."""
    if not passed:
        raise Failed(reason)
    return reason


def quote(value: object) -> str:
    written = json.dumps(value, ensure_ascii=False)
    return written if len(written) <= 80 else f"{written[:79]}…"
