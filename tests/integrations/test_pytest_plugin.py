"""A user's pytest run, made once, and read from its JUnit XML."""

import subprocess
import sys
from importlib.metadata import entry_points
from xml.etree import ElementTree

import pytest

from tests.support.manual import example

MORE = """
import pytest

from judge.core.suite import Case

async def repeat(question):
    return question

def test_bad(judge):
    judge.assert_meets("rubric.yaml", "pytest [bad]")

def test_broken(judge):
    judge.assert_meets("rubric.yaml", "pytest [broken]")

@pytest.mark.xfail
def test_broken_under_xfail(judge):
    judge.assert_meets("rubric.yaml", "pytest [broken]")

def test_misspelt_rubric(judge):
    judge.assert_meets("suport-reply", "pytest")

def test_pinned_to_a_missing_version(judge):
    judge.assert_meets("support-reply", "pytest", rubric_version="gone")

def test_rate_met_despite_an_error(judge):
    judge.assert_pass_rate("rubric.yaml", repeat, ["a", Case(input="b", context="c"), "pytest [broken]"], at_least=0.6)

def test_rate_missed_despite_an_error(judge):
    judge.assert_pass_rate("rubric.yaml", repeat, ["a", "pytest [bad]", "pytest [broken]"], at_least=0.9)

def test_rate_hangs_on_an_error(judge):
    judge.assert_pass_rate("rubric.yaml", repeat, ["a", "pytest [bad]", "pytest [broken]"], at_least=0.6)

def test_rate_of_nothing(judge):
    judge.assert_pass_rate("rubric.yaml", repeat, [], at_least=0.6)
"""
SUITE = "{{name: {0}, target: {{python: 'app.py:answer'}}, rubric: rubric.yaml, repeats: 1, cases: [{{input: '{1}'}}]}}"
FILES = {
    "app.py": "def answer(question):\n    return question\n",
    "rubric.yaml": "{name: in-pytest, criteria: {polite: {question: Is it polite}}}",
    "test_more.py": MORE,
    "good.suite.yaml": SUITE.format("good", "pytest"),
    "bad.suite.yaml": SUITE.format("bad", "pytest [bad]"),
    "broken.suite.yaml": SUITE.format("broken", "pytest [broken]"),
    "gated.suite.yaml": SUITE.format("gated", "pytest"),
    "gated.baseline.json": "{}",
    "misspelt.suite.yaml": "{name: misspelt, targt: {}}",
}


@pytest.fixture(scope="module")
def ran(tool_env, tmp_path_factory):
    folder = tmp_path_factory.mktemp("pytest")
    for name, text in (FILES | {"test_support.py": example("integrations.md", "test_support.py")}).items():
        (folder / name).write_text(text)
    (plugin,) = entry_points(group="pytest11", name="judge")
    options = ["-p", plugin.value, "--junitxml=results.xml", "--continue-on-collection-errors"]
    command = [sys.executable, "-m", "pytest", *options]
    printed = subprocess.run(command, cwd=folder, env=tool_env, capture_output=True, text=True, timeout=300)
    assert printed.returncode == 1, printed.stdout + printed.stderr
    return printed.stdout, {
        case.get("name"): case for case in ElementTree.parse(folder / "results.xml").iter("testcase")
    }


@pytest.mark.parametrize(
    "name", ["test_the_refund_reply", "test_most_replies", "test_rate_met_despite_an_error", "good"]
)
def test_what_meets_the_rubric_passes(ran, name):
    assert [child.text for child in ran[1][name]] == []


@pytest.mark.parametrize(
    ("name", "outcome", "said"),
    [
        ("test_bad", "failure", "polite: no. As marked."),
        ("test_rate_missed_despite_an_error", "failure", "1 of 3 outputs passed and 1 were not graded"),
        ("test_rate_of_nothing", "failure", "at least one input"),
        ("bad", "failure", "As marked."),
        ("test_broken", "error", "Not graded"),
        ("test_broken_under_xfail", "error", "Not graded"),
        ("test_misspelt_rubric", "error", "There is no rubric 'suport-reply'"),
        ("test_pinned_to_a_missing_version", "error", "no version 'gone'"),
        ("test_rate_hangs_on_an_error", "error", "pytest [broken]"),
        ("broken", "error", "CANNOT TELL"),
        ("gated", "error", "gated.baseline.json is not a baseline"),
        ("misspelt.suite.yaml", "error", "targt"),
    ],
)
def test_a_fail_is_a_failure_and_no_verdict_is_an_error(ran, name, outcome, said):
    (child,) = ran[1][name]
    assert child.tag == outcome
    assert said in child.text


def test_the_terminal_counts_errors_apart(ran):
    assert "4 failed, 4 passed, 8 errors" in ran[0]


def test_grades_are_stored_as_eval(ran, live):
    with live.client() as owner:
        assert {row["source"] for row in owner.rows("in-pytest", items=True)} == {"eval"}
