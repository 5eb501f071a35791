import pytest

from judge.core.errors import BadInput, Conflict, Forbidden
from judge.files.rubrics import read_rubric, write_rubric
from tests.support.improving import CRITERION, GUIDANCE, GUIDED, NAME, SECRET, VAGUE


def recommended_edit(team, edit=GUIDED):
    (trial_id,) = team.do("trial", edit=edit).findings.trials
    team.reviewed_round(40)
    team.do("evidence")
    return trial_id


def test_a_proposal_keeps_to_its_price_and_leaves_no_trace_until_it_is_promoted(team, provider):
    client = team.client
    team.reviewed_round(80)
    before = client.grades(NAME)
    cost = client.job_cost(NAME, "proposal")
    assert (cost.judge_calls, cost.writer_calls, provider.calls) == (80, 1, [])
    assert cost.usd > 0

    job = team.do("proposal")
    assert job.judge_calls == cost.judge_calls == len(provider.calls) - 1
    with_examples, plain = client.trials(NAME)
    assert {with_examples.status, plain.status} == {"recommended"}
    assert sum(SECRET in call.texts[0] for call in provider.calls if call.criteria) == 40
    assert client.grades(NAME) == before
    assert client.rubric(NAME) == VAGUE
    assert SECRET not in job.model_dump_json() + with_examples.model_dump_json()

    detail = client.trial(NAME, with_examples.id)
    assert f"+    guidance: {GUIDANCE}" in detail.difference
    assert SECRET not in detail.difference
    assert SECRET in detail.examples[0].output

    provider.calls.clear()
    promoted = client.promote(NAME, with_examples.id)
    report = client.report(NAME)
    assert report.rubric_version == promoted.rubric.version == with_examples.candidate.rubric.version
    assert (report.totals.grades, report.criteria["good"].agreement.kappa.value) == (40, 1)
    assert client.calibrations(NAME)[0].rubric_version == promoted.rubric.version
    assert provider.calls == []
    assert "promoted trial" in [change.action for change in client.changes()]
    with pytest.raises(Conflict, match="active version has changed"):
        client.promote(NAME, plain.id)

    assert client.roll_back(NAME, with_examples.id).rubric == VAGUE == client.rubric(NAME)
    assert [trial.status for trial in client.trials(NAME)] == ["withdrawn", "recommended"]


def test_an_edit_is_tested_only_on_later_reviews_of_closed_rounds(team, provider):
    team.reviewed_round(30)
    (trial_id,) = team.do("trial", edit=GUIDED).findings.trials
    still_open = team.reviewed_round(40, close=False)
    assert "40 reviewed items will count" in team.do("evidence").findings.notes[0]
    assert provider.calls == []
    with pytest.raises(Conflict, match="not recommended"):
        team.client.promote(NAME, trial_id)

    team.client.close_round(NAME, still_open.id)
    team.do("evidence")
    (trial,) = team.client.trials(NAME)
    assert (trial.status, trial.looks[-1].items, len(provider.calls)) == ("recommended", 40, 40)
    with pytest.raises(BadInput, match="nothing new to try"):
        team.client.start_job(NAME, "trial", edit=GUIDED)


def test_an_example_that_is_reviewed_only_later_is_no_evidence(team):
    (shown,) = team.produce(1)
    team.do("trial", edit=GUIDED.changed(examples=[{"item_id": shown, "scores": {"good": 2}}]))
    team.review([shown, *team.produce(20)])
    assert team.do("evidence").judge_calls == 20


def test_a_reworded_criterion_needs_a_word_on_the_old_reviews(team):
    reworded = VAGUE.changed(criteria={"good": CRITERION | {"question": f"Is it good? {GUIDANCE}"}})
    trial_id = recommended_edit(team, reworded)
    with pytest.raises(Conflict, match="reviews still apply"):
        team.client.promote(NAME, trial_id)
    team.client.promote(NAME, trial_id, reviews_still_apply=True)
    assert team.client.report(NAME).criteria["good"].labels.reviews == 40


def test_a_forced_promotion_is_recorded_as_one_and_a_withdrawn_trial_spends_nothing(team):
    (trial_id,) = team.do("trial", edit=GUIDED).findings.trials
    team.client.withdraw_trial(NAME, trial_id)
    with pytest.raises(Conflict, match="No trial is open"):
        team.do("evidence")
    assert team.client.promote(NAME, trial_id, force=True).calibrations == []
    assert team.client.changes()[0].action == "promoted trial without a recommendation"


def test_the_command_writes_back_to_the_file_and_never_over_other_changes(team, run, tmp_path):
    trial_id, file = recommended_edit(team), tmp_path / "answers.yaml"
    write_rubric(VAGUE.changed(description="Not yet committed."), file)
    assert run("trial", "promote", trial_id, "-r", file).exit_code == 2
    assert team.client.rubric(NAME) == VAGUE

    write_rubric(VAGUE, file)
    file.write_text("# Ours.\n" + file.read_text())
    promoted = run("trial", "promote", trial_id, "-r", file)
    assert "Fixed: item-" in promoted.stdout
    assert read_rubric(file) == GUIDED == team.client.rubric(NAME)
    assert file.read_text().startswith("# Ours.")
    run("trial", "roll-back", trial_id, "-r", file)
    assert read_rubric(file) == VAGUE == team.client.rubric(NAME)


def test_customers_text_enters_a_file_only_when_asked_for(team, run, tmp_path):
    team.produce(1)
    pointing = VAGUE.changed(examples=[{"item_id": "item-0", "scores": {"good": 2}}])
    (trial_id,) = team.do("trial", edit=pointing).findings.trials
    run("trial", "export", trial_id, "plain.yaml", "-r", NAME)
    run("trial", "export", trial_id, "full.yaml", "-r", NAME, "--with-text")
    run("trial", "promote", trial_id, "-r", NAME, "--force", "--write", "promoted.yaml")
    holds_text = [SECRET in (tmp_path / f"{name}.yaml").read_text() for name in ("plain", "full", "promoted")]
    assert holds_text == [False, True, False]


def test_a_command_shows_the_cost_and_spends_nothing_unconfirmed(team, run, provider):
    team.reviewed_round(40)
    assert "up to 40 judge calls" in run("propose", "-r", NAME, "--dry-run").stdout
    unconfirmed = run("propose", "-r", NAME)
    assert (unconfirmed.exit_code, provider.calls) == (2, [])
    assert "--yes" in unconfirmed.stderr


def test_only_an_owner_starts_a_job_and_only_with_a_configured_judge(team, client_with):
    with pytest.raises(Forbidden):
        client_with("caller").start_job(NAME, "audit")
    with pytest.raises(BadInput, match="not a configured judge"):
        team.client.job_cost(NAME, "trial", models=["openai/elsewhere"])
    with pytest.raises(Conflict, match="review a round first"):
        team.client.start_job(NAME, "proposal")
    assert team.client.jobs(NAME) == []
