"""CPU time to import the client and the pytest plugin, each in a new process with compiled bytecode."""

import os
import statistics
import subprocess
import sys
from tempfile import TemporaryDirectory

REPEATS = 5
IMPORTS = {
    "pydantic alone": ("", "from pydantic import BaseModel, Field"),
    "client": ("", "from judge import Client"),
    "pytest plugin": ("import pytest", "import judge.pytest_plugin"),
}


def seconds(before: str, statement: str, cache: str) -> float:
    program = f"{before}\nimport time\nstart = time.process_time()\n{statement}\nprint(time.process_time() - start)"
    env = os.environ | {"PYTHONPYCACHEPREFIX": cache, "PYTHONDONTWRITEBYTECODE": ""}
    return float(subprocess.check_output([sys.executable, "-c", program], env=env))


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        for name, code in IMPORTS.items():
            _compiling, *timed = (seconds(*code, folder) for _ in range(1 + REPEATS))
            print(f"{name}: {statistics.median(timed):.3f} s")
