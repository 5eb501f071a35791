import json
from pathlib import Path
from xml.etree import ElementTree

import pytest

from judge.core.suite_run import SuiteRun
from judge.reports.suite_markdown import markdown
from judge.reports.suite_tables import Summary, Table
from judge.suites.files import read_suite
from judge.suites.run_file import run_suite_file
from tests.support.workspace import RUBRIC

LEASE = Path(__file__).parents[2] / "examples" / "lease" / "suite.yaml"
FIXED = f"{{python: '{LEASE.parent / 'fake_extractor.py'}:fixed', fake: true}}"
JUDGED = """# Kept.
name: replies
rubric: replies
target: {python: "app.py:answer"}
repeats: 1
cases: cases.csv
"""


@pytest.fixture
def judged(tmp_path):
    (tmp_path / "app.py").write_text("def answer(text):\n    print('chatter')\n    return text\n")
    (tmp_path / "cases.csv").write_text("ID,Question\n1,Fine\n2,Secret words [bad]\n", encoding="utf-8-sig")
    (tmp_path / "suite.yaml").write_text(JUDGED)
    return tmp_path / "suite.yaml"


def test_the_lease_example_catches_its_three_bugs(run):
    result = run("suite", "run", LEASE, "--json")
    tests = SuiteRun.model_validate_json(result.stdout).tests
    failed = {
        test.name: [c.reason for c in test.cases if c.outcome == "failed"] for test in tests if test.outcome != "passed"
    }
    assert result.exit_code == 1
    assert list(failed) == ["rent is a number", "the tenant's name changes nothing", "longer notice gives more days"]
    assert 0.5 < tests[0].rate.value < 1
    assert "rent" in failed["rent is a number"][0]
    assert "went from 30 to 60" in failed["the tenant's name changes nothing"][0]
    assert "should rise, but went from 30 to 2" in failed["longer notice gives more days"][0]


def test_the_gate_blocks_the_bugs_and_every_report_says_that_the_target_is_fake(run):
    assert run("suite", "run", LEASE, "--target", FIXED, "--save-baseline", "ci/base.json").exit_code == 0
    assert "Emily" not in Path("ci/base.json").read_text()
    result = run("suite", "run", LEASE, "--baseline", "ci/base.json", "--markdown", "pr.md", "--junit", "junit.xml")
    assert result.exit_code == 1
    assert "no test" in result.stdout
    assert "| `tests.rent is a number` |" in Path("pr.md").read_text()
    assert all(
        "FAKE TARGET" in text for text in (result.stdout, Path("pr.md").read_text(), Path("junit.xml").read_text())
    )
    assert int(ElementTree.parse("junit.xml").getroot().get("failures")) >= 2


def test_a_recording_replays_to_the_same_measurements_and_a_green_gate_gives_green_junit(run):
    run("suite", "run", LEASE, "--record", "outputs.jsonl", "--save-baseline", "base.json")
    replay = ["--target", "recorded: outputs.jsonl", "--save-baseline", "again.json", "--junit", "junit.xml"]
    assert run("suite", "run", LEASE, "--baseline", "base.json", *replay).exit_code == 0
    assert Path("base.json").read_text() == Path("again.json").read_text()
    assert ElementTree.parse("junit.xml").getroot().get("failures") == "0"


def test_the_starter_suite_fails_a_gullible_agent_in_each_language_and_passes_a_careful_one(run):
    run("suite", "new")
    assert run("suite", "new").exit_code == 2
    result = json.loads(run("suite", "run", "hostile.yaml", "--json", "--repeats", 1).stdout)
    for test in result["tests"]:
        assert {name: rate["value"] for name, rate in test["slices"].items()} == dict.fromkeys(
            ["language:en", "language:mixed", "language:th"], 0
        )
    careful = "{python: 'judge.suites.starter.fake_agent:careful', fake: true}"
    assert run("suite", "run", "hostile.yaml", "--target", careful, "--repeats", 1).exit_code == 0


def test_runs_are_stored_without_text_and_can_be_compared_and_followed(run, client, judged):
    first = run_suite_file(client, judged, label="abc")
    assert [case.outcome for case in first.tests[0].cases] == ["passed", "failed"]
    assert first.tests[0].cases[1].reason
    assert client.suite_run(first.id).tests[0].cases[1].reason is None

    second = json.loads(run("suite", "run", judged, "--json").stdout)
    assert run("suite", "compare", first.id, second["id"]).exit_code == 0
    assert run("suite", "compare", first.id, "absent").exit_code == 2
    assert "abc" in run("suite", "history", "replies").stdout


def test_a_failing_judge_exits_3_and_writes_no_baseline(run, client, judged, provider):
    provider.respond = lambda _: "No verdict."
    assert run("suite", "run", judged, "--save-baseline", "base.json").exit_code == 3
    assert not Path("base.json").exists()


def test_a_changed_rubric_is_refused_before_any_call_and_a_files_rubric_is_not_activated(run, client, judged, provider):
    run("suite", "run", judged, "--save-baseline", "base.json")
    Path("new.yaml").write_text("name: replies\ncriteria:\n  kind: {question: Is it kind}\n")
    judged.write_text(JUDGED.replace("rubric: replies", "rubric: new.yaml"))
    provider.calls.clear()
    refused = run("suite", "run", judged, "--baseline", "base.json")
    assert (refused.exit_code, provider.calls) == (2, [])
    assert "Regrade" in refused.stderr
    assert run("suite", "run", judged).exit_code == 1
    assert client.rubric("replies").version == RUBRIC.version


def test_failed_and_flagged_items_become_cases_with_their_reviews_once(run, client, judged):
    client.grade("replies", "Fine", input="Good", item_id="good")
    client.grade("replies", "No [bad]", input="ค่าเช่า: yes", item_id="judge-failed", tags=["plan:free"])
    client.grade("replies", "Looks fine", input="no", item_id="person-failed")
    review = {"item_id": "person-failed", "reviewer": "r1", "criterion": "accuracy", "score": 1, "critique": "Wrong."}
    client.add_reviews("replies", [review])
    for name in ("flagged", "cleared"):
        client.grade("replies", "Seems fine", input=name, item_id=name)
        client.flag("replies", name)
    cleared = {"item_id": "cleared", "reviewer": "r1"}
    client.add_reviews(
        "replies", [cleared | {"criterion": "accuracy", "score": 5}, cleared | {"criterion": "polite", "score": True}]
    )
    run_suite_file(client, judged)

    assert "Added 3 cases" in run("suite", "add", judged, "-r", "replies").stdout
    assert "Added 0 cases" in run("suite", "add", judged, "-r", "replies").stdout
    flagged, by_person, by_judge, *from_file = read_suite(judged).cases
    assert (flagged.input, flagged.origin[0]["verdict"]) == ("flagged", "flagged")
    assert (by_person.input, by_person.reference, by_judge.input, len(from_file)) == ("no", None, "ค่าเช่า: yes", 2)
    assert by_person.origin[0]["reviews"][0]["critique"] == "Wrong."
    assert judged.read_text().startswith("# Kept.")
    assert "Added 3 cases" in run("suite", "add", "new/cases.yaml", "-r", "replies").stdout


def test_a_misspelt_field_names_its_line(run, judged):
    judged.write_text(JUDGED.replace("repeats", "repets"))
    result = run("suite", "run", judged)
    assert (result.exit_code, "line 5" in result.stderr) == (2, True)


def test_an_outputs_text_stays_text_in_a_comment():
    hostile = "a|b\n![x](http://e.test/x) @team <img> `www.e.test #1 ปกติ"
    comment = markdown(Summary("Title", [], [Table("Cases", ["why"], [[hostile]])]))
    row = comment.splitlines()[-1]
    assert set("".join(row.split("`")[::2])).isdisjoint("![]@<#/")
    assert row.replace("\\|", "").count("|") == 2
