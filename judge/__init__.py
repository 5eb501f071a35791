"""LLM-as-judge grading, calibrated to your own experts."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from judge.client import AsyncClient, Client
    from judge.core.grade import Grade
    from judge.core.item import Item
    from judge.core.rubric import Rubric

__all__ = ["AsyncClient", "Client", "Grade", "Item", "Rubric"]

DEFAULT_PORT = 8000
_HOMES = {
    "AsyncClient": "client",
    "Client": "client",
    "Grade": "core.grade",
    "Item": "core.item",
    "Rubric": "core.rubric",
}


def __getattr__(name: str) -> Any:
    """Loaded on first use, since `judge --help` and every pytest run import this package."""
    if name not in _HOMES:
        raise AttributeError(f"module 'judge' has no attribute {name!r}")
    return getattr(import_module(f"judge.{_HOMES[name]}"), name)
