"""docs/api.md and the reference page, against the live server."""

import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.manual import examples
from tests.support.server import ADMIN_KEY


def test_the_python_and_shell_examples_run(live, tool_env, environment, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("JUDGE_URL", live.url)
    monkeypatch.setenv("JUDGE_API_KEY", ADMIN_KEY)
    for code in examples("api.md", "python"):
        exec(code, {})
    assert capsys.readouterr().out.splitlines()[:3] == ["graded True As marked.", "[True, True]", "graded"]
    assert len(Path("grades.jsonl").read_text().splitlines()) == 4

    if not shutil.which("curl"):
        pytest.skip("curl is not on PATH")
    script = "\n".join(examples("api.md", "sh"))
    printed = subprocess.check_output(["sh", "-ec", script], env=tool_env | {"JUDGE_API_KEY": ADMIN_KEY}, text=True)
    assert '"passed":true' in printed
    assert "round_id,round,position" in printed
    assert "Good evening." in Path("grades.csv").read_text()


def test_the_reference_page_shows_the_routes_with_no_key_and_asks_no_other_host(live, browser):
    page, complaints = browser.new_page(), []
    page.set_default_timeout(60_000)
    # The page's own policy stops a request to any other host, and says so here.
    page.on("console", lambda line: line.type == "error" and complaints.append(line.text))
    assert "default-src 'self'" in page.goto(f"{live.url}/v1/docs").headers["content-security-policy"]
    page.get_by_text("/v1/grade", exact=True).click()
    page.get_by_text("Where is my refund?").first.wait_for()
    assert complaints == []
