"""LLM-as-judge grading, calibrated to your own experts."""

# Lazy, since `judge --help` and every pytest run import this package.
lazy from judge.client import AsyncClient, Client
lazy from judge.core.grade import Grade
lazy from judge.core.item import Item
lazy from judge.core.rubric import Rubric

__all__ = ["AsyncClient", "Client", "Grade", "Item", "Rubric"]

DEFAULT_PORT = 8000
