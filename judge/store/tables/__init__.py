"""Every table. Values are kept whole as JSON in `body`; other columns exist to be searched or counted."""

from judge.store.tables import access, grading, operations, refinement, reviewing, rubrics, runs, suites

__all__ = ["access", "grading", "operations", "refinement", "reviewing", "rubrics", "runs", "suites"]
