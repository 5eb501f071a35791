"""The real promptfoo, run once on the docs' examples."""

import json
import shutil
import subprocess

import pytest
import yaml

from tests.support.manual import SHOWN_URL, example

pytestmark = pytest.mark.skipif(not shutil.which("promptfoo"), reason="promptfoo is not on PATH")

POLICY = "Refunds take five days."
WAYS = ("webhook", "python", "llm-rubric")
AWKWARD = 'ราคา "5" < 6 && \\d\nสองบรรทัด'
OBJECT = '{"rent": 900, "name": "สมชาย"}'


@pytest.fixture(scope="module")
def results(live, tool_env, tmp_path_factory):
    """Each test's outcome, by the question that the model repeated."""
    folder = tmp_path_factory.mktemp("promptfoo")

    def shown(title):
        return yaml.safe_load(example("integrations.md", title).replace(SHOWN_URL, f"127.0.0.1:{live.port}"))

    assertions = {way: shown(way)["assert"][0] for way in ("webhook", "python")}
    assertions["llm-rubric"] = {"type": "llm-rubric", "value": "support-reply"}
    cases = {"webhook [slow]": assertions["webhook"]}
    for way, assertion in assertions.items():
        cases |= {f"{way} {marker}": assertion for marker in ("[good]", "[bad]", "[broken]")}
        cases[f"not-{way} [broken]"] = assertion | {"type": f"not-{way}"}
    for question in ("written [good]", "written [bad]", AWKWARD, f"Say: {OBJECT}"):
        cases[question] = {"type": "llm-rubric", "value": "Is polite"}
    tests = [{"vars": {"question": text, "context": POLICY}, "assert": [each]} for text, each in cases.items()]
    config = {"prompts": ["{{question}}"], "providers": ["openai:chat:gpt-4o"], "tests": tests, **shown("grader")}
    (folder / "promptfooconfig.json").write_text(json.dumps(config))
    (folder / "judge_assert.py").write_text(example("integrations.md", "judge_assert.py"))

    command = ["promptfoo", "eval", "--no-cache", "--no-write", "--no-table", "-j", "8", "-o", "results.json"]
    env = tool_env | {"PROMPTFOO_CONFIG_DIR": str(folder / "own")}
    with live.client() as owner:  # Loads litellm now, so that only the slow case outlasts promptfoo's 5 s.
        owner.grade("tone", "Hello.", source="eval")
    ran = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True, timeout=300)
    assert ran.returncode == 100, ran.stdout + ran.stderr  # Its status for "some tests failed".
    found = json.loads((folder / "results.json").read_text())["results"]["results"]
    return {row["vars"]["question"]: outcome(row) for row in found}


def outcome(row):
    graded = row.get("gradingResult")
    reason = graded["reason"] if graded else row["error"]
    return {"pass": row["success"], "score": row["score"], "reason": reason, "errored": not graded}


def stored(live, rubric):
    with live.client() as owner:
        return owner.rows(rubric, items=True)


@pytest.mark.parametrize("way", [*WAYS, "written"])
def test_a_good_output_passes_and_a_bad_one_fails_with_the_judges_reason(results, way):
    good, bad = results[f"{way} [good]"], results[f"{way} [bad]"]
    assert (good["pass"], good["score"]) == (True, 1), good
    assert (bad["pass"], bad["score"]) == (False, 0)
    assert "no. As marked." in bad["reason"]


@pytest.mark.parametrize("prefix", ["", "not-"])
@pytest.mark.parametrize(("way", "sign"), [("webhook", "424"), ("python", "NotGraded"), ("llm-rubric", "424")])
def test_a_judge_failure_is_no_pass_even_when_inverted(results, prefix, way, sign):
    result = results[f"{prefix}{way} [broken]"]
    assert result["pass"] is False
    assert sign in result["reason"]
    assert result["errored"] is (way == "llm-rubric")


def test_a_judge_slower_than_the_webhooks_patience_is_asked_once_and_its_grade_arrives(results, live_provider):
    assert results["webhook [slow]"]["pass"] is True
    assert sum(call.field("output") == "webhook [slow]" for call in live_provider.calls) == 1


@pytest.mark.parametrize("way", WAYS)
def test_the_item_is_stored_as_eval_with_its_producer_input_and_context(results, live, way):
    (row,) = [row for row in stored(live, "support-reply") if row["output"] == f"{way} [good]"]
    assert (row["source"], row["input"], row["context"]) == ("eval", f"{way} [good]", POLICY)
    assert row["model"].removeprefix("openai/") == "gpt-4o"
    assert row["cross_model"] == "same_family"


def test_awkward_text_and_json_reach_the_grader_whole(results, live):
    outputs = [row["output"] for row in stored(live, "llm-rubric")]
    assert AWKWARD in outputs
    assert json.loads(OBJECT) in outputs
