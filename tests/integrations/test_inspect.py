"""The real Inspect, run once on the docs' example with more samples."""

import json
import subprocess
import sys
from importlib.util import find_spec

import pytest

from tests.support.manual import example

pytestmark = pytest.mark.skipif(not find_spec("inspect_ai"), reason="inspect-ai is not installed")

RUN = """
import json
from importlib.metadata import entry_points
from pathlib import Path

from inspect_ai import eval, task_with
from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessageUser

from support_task import support

(offered,) = entry_points(group="inspect_ai", name="judge")
assert offered.load().meets_rubric

shown = support()
more = [Sample(input=f"inspect {mark}", metadata={"context": "Policy."}) for mark in ("[bad]", "[broken]")]
more.append(Sample(input=[ChatMessageUser(content="inspect chat")], target="Soon.", metadata={"context": "Policy."}))
more.append(Sample(input="inspect without context"))
(log,) = eval(task_with(shown, dataset=[*shown.dataset, *more]), model="openai/gpt-4o", display="none",
              model_args={"responses_api": False})
assert log.status == "success", log.error
scores = {sample.output.completion: one.model_dump() for sample in log.samples for one in sample.scores.values()}
Path("results.json").write_text(json.dumps({"scores": scores, "summary": log.results.scores[0].model_dump()}))
"""


@pytest.fixture(scope="module")
def results(tool_env, tmp_path_factory):
    folder = tmp_path_factory.mktemp("inspect")
    (folder / "support_task.py").write_text(example("integrations.md", "support_task.py"))
    (folder / "run.py").write_text(RUN)
    env = tool_env | {"XDG_DATA_HOME": str(folder), "XDG_CACHE_HOME": str(folder)}
    ran = subprocess.run([sys.executable, "run.py"], cwd=folder, env=env, capture_output=True, text=True, timeout=300)
    assert ran.returncode == 0, ran.stdout + ran.stderr
    return json.loads((folder / "results.json").read_text())


def test_a_good_output_is_correct_and_a_bad_one_incorrect_with_the_judges_reason(results):
    assert results["scores"]["Where is my refund?"]["value"] == "C"
    assert results["scores"]["inspect [bad]"]["value"] == "I"
    assert "accuracy: 1. As marked." in results["scores"]["inspect [bad]"]["explanation"]


def test_samples_with_no_verdict_are_unscored_and_left_out_of_the_accuracy(results):
    assert results["scores"]["inspect [broken]"]["reason"] == "grader_failed"
    assert results["scores"]["inspect without context"]["reason"] == "needs_review"
    assert results["summary"]["unscored_samples"] == 2
    assert results["summary"]["metrics"]["accuracy"]["value"] == pytest.approx(2 / 3)


def test_the_item_is_stored_as_eval_with_the_tasks_model_the_messages_and_the_target(results, live):
    with live.client() as owner:
        item = owner.grade_detail(results["scores"]["inspect chat"]["metadata"]["grade"]["id"]).item
    assert (item.source, item.model, item.context, item.reference) == ("eval", "openai/gpt-4o", "Policy.", "Soon.")
    assert item.input == [{"role": "user", "content": "inspect chat"}]
