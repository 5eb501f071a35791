"""The manual's commands, run in the order in which each page gives them. Between them, a test plays the people."""

import json
import shutil
from pathlib import Path

import openpyxl
import pytest

from judge import local
from judge.core.suite import Suite
from judge.files import sheet_layout
from judge.files.rubrics import read_rubric, write_rubric
from judge.files.yaml_file import parse_yaml
from tests.manual.team import GUIDANCE, NAME, write_csv
from tests.support.manual import DOCS, examples
from tests.support.server import ADMIN_KEY, Server

WEEK = r"\d{4}-W\d\d"


def test_readme(read, team, monkeypatch):
    page = read("../README.md")
    write_csv("replies.csv", team.replies(50))
    page.follow(until="judge calibration fit")
    team.review()
    page.follow(until="judge import")
    assert "judged by openai/gpt-4o." in page.printed
    assert team.client.calibrations(NAME)[0].active

    Path("report.html").unlink()
    monkeypatch.setenv("JUDGE_HOME", "imported")
    for name, shift in ("scores.csv", 0), ("labels.csv", 1):
        write_csv(name, [{"id": n, "accuracy": 1 + n % 4 + shift, "answers": "Yes", "tone": 3} for n in range(24)])
    page.follow()
    assert "24 grades" in page.printed
    assert "Trust after calibration" in Path("report.html").read_text("utf-8")


def test_weekly_loop(read, team):
    page = read("weekly-loop.md")
    team.keep_rubric()
    sides = [{"model": "gpt-4o", "tags": ["prompt:v1"]}, {"model": "claude-sonnet", "tags": ["prompt:v2"]}]
    replies = [reply | sides[n % 2] for n, reply in enumerate(team.replies(24))]
    Path("outputs.jsonl").write_text("\n".join(map(json.dumps, replies)))
    page.follow(until="judge round close")
    page.follow(until="judge calibration activate", fill={WEEK: team.review()})
    (fit,) = team.client.calibrations(NAME)
    assert fit.id in page.printed
    page.follow(fill={"ID": fit.id})
    assert not team.client.calibrations(NAME)[0].active
    assert team.client.report(NAME).outcomes


def test_rubrics(read, team):
    page = read("rubrics.md")
    page.follow()
    assert read_rubric(Path("support-reply.yaml")).version in page.printed
    Path("shown.yaml").write_text(examples("rubrics.md", "yaml")[0])
    assert list(read_rubric(Path("shown.yaml")).criteria) == ["accuracy", "polite", "intent"]


def test_report(read, team):
    page = read("report.md")
    page.follow(until="--min-kappa", fill={WEEK: team.reviewed_round(30)})
    assert "30 grades" in page.printed
    assert "-1.00" in Path("report.html").read_text("utf-8")
    page.follow(status=1)


def test_runs(read, team):
    page = read("runs.md")
    team.reviewed_round(3)
    write_csv("replies.csv", team.replies(4))
    page.follow(until="RUN_ID")
    (run,) = team.client.runs()
    assert run.id in page.printed
    assert len(Path("grades.jsonl").read_text().splitlines()) == 4
    page.follow(fill={"RUN_ID": run.id})
    assert [each.graded for each in team.client.runs()[1:]] == [3, 4]
    assert page.names["grades"][0].status == "graded"


def test_reviewing(read, team, capsys):
    page = read("reviewing.md")
    week = team.reviewed_round(3)
    team.review("expert-2", score=1)
    page.follow(until="judge round return", fill={WEEK: week})
    assert "ticket-812 accuracy [5, 1]" in capsys.readouterr().out
    assert [flag.item_id for flag in team.client.flags(NAME)] == ["ticket-812"]

    book = openpyxl.load_workbook("week.xlsx")
    cells = {cell.value: cell for sheet in book for row in sheet for cell in row}
    cells[sheet_layout.NAME].offset(column=1).value = "expert-3"
    cells[sheet_layout.answer_heading(1, "accuracy")].offset(row=1).value = 5
    book.save("week.xlsx")
    page.follow()
    assert "1 new answers from expert-3" in page.printed


def test_improving(read, team):
    page = read("improving.md")
    team.client.close_round(NAME, team.reviewed_round(60))
    page.follow(until="judge trial show")
    best = next(trial for trial in team.client.trials(NAME) if trial.status == "recommended")
    page.follow(until="client.job_cost", fill={"ID": best.id})
    assert GUIDANCE in Path("support-reply.yaml").read_text()

    team.client.close_round(NAME, team.reviewed_round(60, description="Without guidance again."))
    page.follow(until="judge trial start")
    assert GUIDANCE in team.client.rubric(NAME).criteria["accuracy"].guidance

    write_rubric(team.client.rubric(NAME).changed(description="Edited."), Path("edited.yaml"))
    earlier = len(team.client.trials(NAME))
    page.follow()
    trials = team.client.trials(NAME)
    assert len(trials) == earlier + 2
    assert all(trial.id in page.printed for trial in trials)


def test_suites(read):
    page = read("suites.md")
    shutil.copytree(DOCS.parent / "examples", "examples")
    page.follow(until="judge suite new", status=1)
    assert "rent is a number" in page.printed

    suite, gate, _workflow = examples("suites.md", "yaml")
    assert parse_yaml(suite + gate, Suite).gate.tolerance == {"latency_p95": 300}
    Path("suite.yaml").write_text(suite)
    Path("app.py").write_text("def answer(text):\n    return {'reply': 'Sorry.', 'refund': 20 * ('weeks' in text)}\n")
    page.follow()
    assert "later is refunded" in Path("junit.xml").read_text()
    assert Path("hostile.yaml").exists()


def test_operating(read, team):
    page = read("operating.md")
    team.reviewed_round(3)
    page.follow(until="KEY_ID")
    page.follow(until="judge move", fill={"KEY_ID": team.client.list_keys()[0].id})
    reviews = team.client.reviews(NAME)
    team.client.close()
    page.follow(fill={r"postgresql://\S+": "sqlite:///moved.db", "ticket-41": "ticket-812", "ticket-42": "ticket-813"})
    assert "Items erased: 2." in page.printed
    for copy in {"home": "restored"}, {"database_url": "sqlite:///moved.db"}:
        with local.Client(**copy) as client:
            assert client.reviews(NAME) == reviews


@pytest.mark.skipif(not shutil.which("curl"), reason="curl is not on PATH")
def test_app(read, tmp_path, monkeypatch):
    page, book = read("app.md"), openpyxl.Workbook()
    for row in ["Answer", "Response"], ["Hello", "200 OK"]:
        book.active.append(row)
    book.save("replies.xlsx")
    with Server(tmp_path) as server:
        monkeypatch.setenv("JUDGE_URL", server.url)
        monkeypatch.setenv("JUDGE_API_KEY", ADMIN_KEY)
        page.follow()
    assert [item["output"] for item in json.loads(page.printed)["items"]] == ["Hello"]
