import subprocess
import sys

import pytest

HEAVY = {
    "litellm",
    "streamlit",
    "sqlalchemy",
    "sklearn",
    "scipy",
    "numpy",
    "pandas",
    "fastapi",
    "httpx",
    "rich",
    "click",
}


@pytest.mark.parametrize(
    ("statement", "also_unwanted"),
    [
        ("from judge import AsyncClient, Client", set()),
        ("import judge.integrations.promptfoo", set()),
        ("import judge.pytest_plugin", {"pydantic"}),
    ],
)
def test_importing_loads_nothing_heavy(statement, also_unwanted):
    program = f"{statement}; import sys; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", program], text=True).split())
    assert "judge" in loaded
    assert not loaded & (HEAVY | also_unwanted)
