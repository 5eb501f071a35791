"""Handing items to reviewers, and all that follows from their answers."""
