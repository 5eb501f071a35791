"""The user's own Python functions, named in a suite file as targets or changes."""

import copy
import importlib.util
import inspect
import math
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

import anyio

from judge.core.base import fingerprint
from judge.core.errors import BadInput
from judge.llm.redact import redact
from judge.suites.app import TargetError


class UserFunction:
    """Sync or async. It is given the input, and those extras that its signature names."""

    def __init__(self, name: str, folder: Path) -> None:
        location, _, attribute = name.rpartition(":")
        if not location:
            raise BadInput(f"Write {name!r} as file.py:function or package.module:function.")
        try:
            self._function: Callable[..., Any] = getattr(_module(location, folder), attribute)
            self._parameters = inspect.signature(self._function).parameters
        except (Exception, SystemExit) as error:
            raise BadInput(f"Could not load {name}: {type(error).__name__}: {error}") from error

    def takes(self, extra: str) -> bool:
        return extra in list(self._parameters)[1:]

    async def __call__(self, content: object, **extras: object) -> Any:
        # Copies, or a function that edits its arguments would change the case for later repeats.
        content, extras = copy.deepcopy((content, {key: each for key, each in extras.items() if self.takes(key)}))
        call = partial(self._function, content, **extras)
        unlimited = anyio.CapacityLimiter(math.inf)  # Waiting for a thread would count as the target's latency.
        try:
            result = await anyio.to_thread.run_sync(call, abandon_on_cancel=True, limiter=unlimited)
            return await result if inspect.isawaitable(result) else result
        except (Exception, SystemExit) as error:
            raise TargetError(redact(f"{type(error).__name__}: {error}")) from error


def _module(location: str, folder: Path) -> ModuleType:
    """Imports resolve as they would for a script beside the suite file, run from the working folder."""
    file = (folder / location).resolve() if location.endswith(".py") else None
    for place in (Path.cwd(), file.parent if file else folder.resolve()):
        if str(place) not in sys.path:
            sys.path.insert(0, str(place))
    if file is None:
        return importlib.import_module(location)
    # Named by its path, since two suites may each have an app.py.
    spec = importlib.util.spec_from_file_location(f"{file.stem}_{fingerprint(str(file))}", file)
    assert spec and spec.loader
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
