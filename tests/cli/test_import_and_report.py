import json

RUBRIC = "criteria:\n  accuracy:\n    question: Is it right?\n    levels: {1: Wrong, 5: Right}\n    pass_at: 4\n"


def test_a_spreadsheet_becomes_a_report_without_calling_a_model(run, provider, tmp_path):
    (tmp_path / "mine.yaml").write_text(RUBRIC)
    (tmp_path / "scores.csv").write_text("id;accuracy\n" + "".join(f"{n};{1 + n % 5}\n" for n in range(40)))
    (tmp_path / "labels.csv").write_text("id,accuracy\n" + "".join(f"{n},{max(1, n % 5)}\n" for n in range(40)))
    assert "40 scores" in run("import", "scores", "scores.csv", "-r", "mine.yaml", "--judge", "gpt-4o").stdout
    assert "40 reviews" in run("import", "reviews", "labels.csv", "-r", "mine").stdout

    result = run("report", "-r", "mine", "--json", "-o", "report.html", "--min-kappa", 0.5)
    assert result.exit_code == 0
    assert json.loads(result.stdout)["criteria"]["accuracy"]["mean"]["value"] == 2.2
    assert "accuracy" in (tmp_path / "report.html").read_text()
    assert run("report", "-r", "mine", "--min-kappa", 0.95).exit_code == 1
    assert provider.calls == []


def test_a_mistake_in_a_rubric_is_named_by_line_with_exit_status_2(run, tmp_path):
    (tmp_path / "mine.yaml").write_text(RUBRIC.replace("pass_at", "pas_at"))
    result = run("rubric", "put", "mine.yaml")
    assert result.exit_code == 2
    assert "line 5" in result.stderr
