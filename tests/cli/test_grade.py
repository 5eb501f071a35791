import json
import signal
import subprocess
import sys

import pytest

from judge.cli.run_display import watch
from tests.support.runs import eventually, numbered, refusing

COMMAND = [sys.executable, "-m", "judge.cli", "grade", "items.jsonl", "-r", "replies", "--json"]


@pytest.fixture
def write_items(client, run, tmp_path):
    return lambda items: (tmp_path / "items.jsonl").write_text("".join(f"{json.dumps(each)}\n" for each in items))


def printed_ids(output):
    return [json.loads(line)["item_id"] for line in output.splitlines()]


def test_json_gives_a_grade_a_line_in_file_order_and_the_rest_on_standard_error(client, run, tmp_path):
    (tmp_path / "items.csv").write_text("id,Said,notes\nz,Fine,x\na,[bad],y\n")
    result = run("grade", "items.csv", "-r", "replies", "--column", "output=Said", "--json")
    assert (result.exit_code, printed_ids(result.stdout)) == (0, ["z", "a"])
    assert "Ignored columns: notes." in result.stderr
    assert "2 of 2 items: 1 passed, 1 failed." in result.stderr


def test_the_summary_says_which_field_a_criterion_lacked(write_items, run):
    write_items([{"input": "Hi", "output": "Hello"}, {"input": "Bye", "output": "Goodbye"}])
    result = run("grade", "items.jsonl", "-r", "support-reply")
    assert "2 x missing_field: The item has no context, which accuracy needs." in result.stderr


def test_a_bad_row_refuses_the_file_before_anything_is_stored_or_paid_for(write_items, run, client, provider):
    write_items([*numbered(1200), {"input": "No output"}])
    result = run("grade", "items.jsonl", "-r", "replies")
    assert (result.exit_code, client.runs(), provider.calls) == (2, [], [])
    assert "1201" in result.stderr.replace(",", "")


def test_mostly_errors_is_status_three_and_says_how_to_retry(write_items, run, client, provider):
    write_items(numbered(3))
    provider.respond = refusing(lambda output: True)
    result = run("grade", "items.jsonl", "-r", "replies")
    assert result.exit_code == 3
    assert "3 x provider_auth" in result.stderr
    provider.respond = refusing(lambda output: False)
    retried = run(*result.stderr.rpartition("judge ")[2].split(), "--json")
    assert (retried.exit_code, len(printed_ids(retried.stdout))) == (0, 3)


def test_an_estimate_pays_nothing_and_a_cap_is_status_three(write_items, run, provider):
    write_items(numbered(100))
    assert "100 calls" in run("grade", "items.jsonl", "-r", "replies", "--estimate").stdout
    assert provider.calls == []
    result = run("grade", "items.jsonl", "-r", "replies", "--max-usd", "0.0001")
    assert result.exit_code == 3
    assert "spending cap" in result.stderr
    assert "paused" in run("run", "list").stdout


def test_the_summary_of_a_stopped_run_counts_grades_that_lie_beyond_a_gap(client, monkeypatch, capsys):
    stopped = client.start_run("replies", numbered(9), start=False).model_copy(update={"status": "paused", "graded": 4})
    monkeypatch.setattr(client, "follow_run", lambda *_: stopped)
    with pytest.raises(SystemExit):
        watch(client, stopped.id, lambda: stopped, as_json=False)
    assert "4 of 9 items: 4 stored" in capsys.readouterr().err


@pytest.mark.parametrize("needs_no_call", ["cached", "checks only"])
def test_grading_without_a_call_loads_neither_litellm_nor_the_queue(write_items, client, needs_no_call):
    write_items(numbered(3))
    if needs_no_call == "cached":
        client.grade_many("replies", numbered(3))
    else:
        client.put_rubric({"name": "replies", "checks": [{"type": "length", "max": 100}]})
    ran = subprocess.run([sys.executable, "-X", "importtime", *COMMAND[1:]], capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in ran.stderr.splitlines()}
    assert len(printed_ids(ran.stdout)) == 3
    assert loaded & {"sqlmodel", "litellm", "dbos"} == {"sqlmodel"}


def test_ctrl_c_stores_every_call_that_was_made_and_leaves_nothing_running(write_items, client, provider, monkeypatch):
    write_items(numbered(500))
    provider.delay = 0.2
    monkeypatch.setenv("JUDGE_CONCURRENCY", "4")
    with subprocess.Popen(
        COMMAND,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # Background jobs inherit it as ignored.
    ) as command:
        eventually(lambda: len(provider.calls) > 5)
        command.send_signal(signal.SIGINT)
        _, messages = command.communicate()
    [stopped] = client.runs()
    assert (command.returncode, stopped.status, stopped.graded) == (130, "cancelled", len(provider.calls))
    assert f"judge run resume {stopped.id}" in messages
