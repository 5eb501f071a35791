"""Adapters for other eval tools. Each module imports its own tool, and this one imports nothing."""


class NotGraded(Exception):
    """Neither a pass nor a fail: the judge failed, a person must decide, or no criterion applies."""
