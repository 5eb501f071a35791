"""The real DeepEval, run once. It gets a process of its own, since importing it patches asyncio."""

import json
import subprocess
import sys
from importlib.util import find_spec

import pytest

from tests.support.manual import example

pytestmark = pytest.mark.skipif(not find_spec("deepeval"), reason="deepeval is not installed")

RUN = """
import json
from pathlib import Path

from deepeval import assert_test, evaluate
from deepeval.evaluate import AsyncConfig
from deepeval.test_case import LLMTestCase

from judge.integrations.deepeval import RubricMetric
from test_with_deepeval import test_the_refund_reply

test_the_refund_reply()
cases = [
    LLMTestCase(input="When?", actual_output=f"deepeval {mark}", retrieval_context=["Policy."], expected_output="Soon.")
    for mark in ("[good]", "[broken]", "[bad]")
]
cases.append(LLMTestCase(input="When?", actual_output="deepeval without context"))
cases[2].metadata = {"model": "claude-sonnet-4"}
results = {}
for way in ("async", "blocking"):
    metric = RubricMetric("support-reply", producer="openai/gpt-4o")
    ran = evaluate(cases, [metric], async_config=AsyncConfig(run_async=way == "async"))
    results[way] = {
        each.actual_output.removeprefix("deepeval "): each.metrics_data[0].model_dump() | {"case": each.success}
        for each in ran.test_results
    }
try:
    assert_test(cases[1], [metric])
except AssertionError as error:
    results["asserted"] = str(error)
Path("results.json").write_text(json.dumps(results))
"""


@pytest.fixture(scope="module")
def results(tool_env, tmp_path_factory):
    folder = tmp_path_factory.mktemp("deepeval")
    (folder / "test_with_deepeval.py").write_text(example("integrations.md", "test_with_deepeval.py"))
    (folder / "run.py").write_text(RUN)
    env = tool_env | {"HOME": str(folder)}
    ran = subprocess.run([sys.executable, "run.py"], cwd=folder, env=env, capture_output=True, text=True, timeout=300)
    assert ran.returncode == 0, ran.stdout + ran.stderr
    return json.loads((folder / "results.json").read_text())


@pytest.mark.parametrize("way", ["async", "blocking"])
def test_a_good_output_passes_and_a_bad_one_fails_with_the_judges_reason(results, way):
    good, bad = results[way]["[good]"], results[way]["[bad]"]
    assert (good["case"], good["score"], good["error"]) == (True, 1, None)
    assert (bad["case"], bad["score"], bad["error"]) == (False, 0, None)
    assert "accuracy: 1. As marked." in bad["reason"]


@pytest.mark.parametrize("way", ["async", "blocking"])
@pytest.mark.parametrize("output", ["[broken]", "without context"])
def test_no_verdict_is_an_error_with_no_score_and_no_pass(results, way, output):
    result = results[way][output]
    assert (result["case"], result["score"]) == (False, None)
    assert result["error"].startswith("Not graded")


def test_assert_test_does_not_let_a_judge_failure_through(results):
    assert "Not graded" in results["asserted"]


def test_the_item_is_stored_as_eval_with_its_producer(results, live):
    with live.client() as owner:
        rows = {row["output"]: row for row in owner.rows("support-reply", items=True) if row["input"] == "When?"}
    good = rows["deepeval [good]"]
    assert (good["source"], good["model"]) == ("eval", "openai/gpt-4o")
    assert (good["context"], good["reference"]) == (["Policy."], "Soon.")
    assert rows["deepeval [bad]"]["model"] == "claude-sonnet-4"
