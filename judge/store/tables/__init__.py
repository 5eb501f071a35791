"""Every table. Values are kept whole as JSON in `body`; other columns exist to be searched or counted."""

from judge.store.tables import access, grading, reviewing, rubrics, suites

__all__ = ["access", "grading", "reviewing", "rubrics", "suites"]
