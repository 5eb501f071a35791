"""Comparing runs of items that another tool sent, and keeping one judge for both sides of a comparison."""

import json
from pathlib import Path

import pytest

from judge.core.errors import BadInput, Conflict
from judge.suites.run_file import run_suite_file
from tests.support.workspace import JUDGE, RUBRIC

OTHER_JUDGE = "openai/claude-sonnet-4"


@pytest.fixture
def environment(environment, monkeypatch):
    monkeypatch.setenv("JUDGE_MODELS", f"{JUDGE},{OTHER_JUDGE}")


def asked(number, output):
    return {"input": f"Question {number}", "output": output}


def sent(client, output, item=asked, rubric="replies", count=2, **options):
    run = client.start_run(rubric, [item(number, f"{output} {number}") for number in range(count)], **options)
    return client.follow_run(run.id).id


def test_two_runs_of_items_go_through_the_gate(client, run):
    good, bad = (sent(client, output, count=8) for output in ("Fine", "[bad]"))
    result = run("suite", "compare", good, bad, "--json")
    changes = {row["metric"]: row["change"]["value"] for row in json.loads(result.stdout)["metrics"]}
    assert (result.exit_code, changes["criteria.accuracy"], changes["passed"]) == (1, -4, -1)
    assert client.compare_runs(bad, good).outcome == "passed"

    with pytest.raises(Conflict, match="once it is done"):
        client.compare_runs(good, client.start_run("replies", [asked(0, "Fine")], start=False).id)


def test_items_pair_by_what_was_asked_and_never_by_their_output(client):
    def pairs(item):
        return client.compare_runs(sent(client, "Old", item), sent(client, "New", item)).paired_cases

    assert pairs(lambda number, output: {"item_id": str(number), "output": output}) == 2
    assert pairs(lambda number, output: {"input": "Summarise.", "context": f"Page {number}", "output": output}) == 2
    assert pairs(lambda number, output: asked(number, output) | {"context": f"Retrieved for {output}"}) == 2
    with pytest.raises(BadInput, match="cannot be paired"):
        pairs(lambda number, output: {"output": output})


@pytest.mark.parametrize("other", [{"judge": OTHER_JUDGE}, {"rubric": RUBRIC.changed(description="Reworded")}])
def test_another_judge_or_rubric_needs_regrading_even_for_the_same_items(client, other):
    old, new = sent(client, "Fine"), sent(client, "Fine", **other)
    with pytest.raises(Conflict, match="Regrade"):
        client.compare_runs(old, new)
    assert client.compare_runs(old, new, regrade=True).outcome == "passed"


def test_a_candidate_from_another_model_gets_the_baselines_judge(client, run):
    Path("app.py").write_text("def answer(text):\n    return text\n")
    suite = "name: s\nrubric: replies\nrepeats: 1\ncases: [{input: Fine}]\ntarget: {python: 'app.py:answer', model: %s}"

    def run_as(model):
        Path("suite.yaml").write_text(suite % model)
        return run_suite_file(client, Path("suite.yaml"), baseline=Path("base.json"))

    Path("suite.yaml").write_text(suite % "claude-haiku-4")
    run("suite", "run", "suite.yaml", "--save-baseline", "base.json")
    candidate = run_as("gpt-4.1")  # Left to itself, it would get a judge of another family.
    assert (candidate.outcome, candidate.measurements.judge) == ("passed", JUDGE)
    with pytest.raises(Conflict, match="third model"):
        run_as(JUDGE)
    Path("base.json").write_text(Path("base.json").read_text().replace(JUDGE, "openai/retired"))
    with pytest.raises(BadInput, match="It graded the baseline"):
        run_as("gpt-4.1")
