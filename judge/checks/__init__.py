"""Checks: tests of an output that need no judge. They run first, and a failed required one spares the judge call."""

from judge.checks.outcome import CheckError
from judge.checks.run import is_slow, run_checks, validate_checks

__all__ = ["CheckError", "is_slow", "run_checks", "validate_checks"]
