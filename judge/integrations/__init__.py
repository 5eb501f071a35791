"""Adapters for other eval tools. Each module imports its own tool, and this one imports nothing."""


class NotGraded(Exception):
    """There is no verdict: the judge failed, or a person must decide. It is neither a pass nor a fail."""
