"""A short seeded run over every route. For a long one, set FUZZ_EXAMPLES=100."""

import os
import re
import subprocess
import sys
from importlib.util import find_spec

import httpx
import pytest

from judge.api.examples import BODIES
from judge.core.rubric import Rubric
from tests.support.server import ADMIN_KEY

pytestmark = pytest.mark.skipif(not find_spec("schemathesis"), reason="schemathesis is not installed")

CHECKS = (
    "not_a_server_error,status_code_conformance,content_type_conformance,response_headers_conformance,"
    "response_schema_conformance"
)


def test_no_request_gets_a_5xx_answer_or_one_that_differs_from_the_schema(live, tool_env, tmp_path):
    (body,) = BODIES["PUT /rubrics/{name}"].values()
    with live.client() as owner:  # So that requests get past "not found".
        owner.put_rubric(Rubric.model_validate(body | {"name": "fuzzed"}))
        grade = owner.grade("fuzzed", "Hello.", item_id="ticket-1")
        known = {"name": "fuzzed", "grade_id": grade.id, "round_id": owner.open_round("fuzzed").id}
        known["run_id"] = owner.start_run("fuzzed", [{"output": "Hello."}], start=False).id
    lines = [f'"path.{name}" = "{value}"' for name, value in known.items()]
    (tmp_path / "schemathesis.toml").write_text("\n".join(["[parameters]", *lines]))
    (tmp_path / "openapi.json").write_bytes(httpx.get(f"{live.url}/v1/openapi.json", timeout=120).content)

    long = os.environ.get("FUZZ_EXAMPLES")
    command = [sys.executable, "-m", "schemathesis.cli", "run", "openapi.json", "--url", live.url, "--checks", CHECKS]
    command += ["--header", f"Authorization: Bearer {ADMIN_KEY}", "--seed", "1", "--max-examples", long or "2"]
    command += ["--phases", "examples,coverage,fuzzing,stateful" if long else "examples,fuzzing"]
    command += ["--suppress-health-check", "all", "--request-timeout", "120", "--continue-on-failure"]
    log = tmp_path / "schemathesis.log"
    with log.open("w") as stream:
        ran = subprocess.run(command, cwd=tmp_path, env=tool_env, stdout=stream, stderr=stream)
    assert ran.returncode == 0, log.read_text()
    assert int(re.search(r"(\d+) generated", log.read_text())[1]) > 100
