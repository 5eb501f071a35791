"""Examples for the OpenAPI document."""

from typing import Any

BODIES: dict[str, dict[str, Any]] = {}
ANSWERS: dict[str, Any] = {}
