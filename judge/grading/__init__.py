"""Judges: from a rubric and an item to a grade."""
