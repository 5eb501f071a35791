"""How every adapter grades: as `eval`, on the judge's own scores, through one client."""

import functools
import threading
from pathlib import Path
from typing import Any

from judge.client import Client
from judge.connect import connect
from judge.core.grade import Grade
from judge.core.item import Content
from judge.core.rubric import Rubric
lazy from judge.files.rubrics import read_rubric

AnyRubric = str | Path | Rubric
"""A stored or starter rubric's name, a rubric file, or a rubric."""

_connecting = threading.Lock()


def grade_output(rubric: AnyRubric, output: Content, client: Client | None = None, **fields: Any) -> Grade:
    """A file is sent inline, so a branch's rubric does not displace the active version."""
    if isinstance(rubric, Path) or (isinstance(rubric, str) and rubric.lower().endswith((".yaml", ".yml", ".json"))):
        rubric = read_rubric(Path(rubric))
    if client is None:
        with _connecting:
            client = _shared_client()
    wanted: dict[str, Any] = {"source": "eval", "calibrated": False} | fields
    return client.grade(rubric, output, **wanted)


@functools.cache
def _shared_client() -> Client:
    """A blocking one, since tools start a new event loop for each run and connections belong to one loop."""
    return connect()
