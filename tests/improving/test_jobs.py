import asyncio
from datetime import timedelta

import pytest
from sqlmodel import select

from judge import local
from judge.core.erasure import NewErasure
from judge.core.errors import Conflict, Unavailable
from judge.core.job import Job
from judge.service.calibrating import AUTOMATIC
from judge.service.erasure import erase_items
from judge.settings import EMBEDDED_JUDGE
from judge.store import jobs
from judge.store.tables.grading import CacheRow
from tests.support.improving import GUIDED, NAME, SECRET, Team, guessing, shifted
from tests.support.provider import hang, scores
from tests.support.workspace import JUDGE

SHARP = "openai/gpt-4o"


def test_asking_again_joins_the_job_from_any_process_and_a_stop_frees_the_rubric(team, provider):
    team.reviewed_round(30)
    provider.respond = lambda _: hang()
    with local.Client() as other:
        started = other.start_job(NAME, "ranking")
        assert team.client.start_job(NAME, "ranking").id == started.id
        with pytest.raises(Conflict, match="is running"):
            team.client.start_job(NAME, "audit")
    with pytest.raises(Unavailable, match="Start it again"):
        team.client.wait_for_job(started)
    assert team.client.job_cost(NAME, "audit").judge_calls


def test_a_job_whose_process_died_shows_as_failed(team, monkeypatch):
    monkeypatch.setattr("judge.service.jobs._SECONDS_BETWEEN_SAVES", 0.05)
    with monkeypatch.context() as patch, team.workspace.db.write() as session:
        patch.setattr(jobs, "HOLD", timedelta(0))
        jobs.save(session, Job(id="left", rubric=NAME, kind="audit"), "request")
    assert team.client.job(NAME, "left").error.code == "interrupted"
    assert team.do("regrade").status == "done"


def test_a_job_whose_hold_ran_out_during_a_long_write_is_still_running(team, provider, monkeypatch):
    monkeypatch.setattr("judge.service.jobs._SECONDS_BETWEEN_SAVES", 0.5)
    team.reviewed_round(30)
    provider.respond = lambda _: hang()
    started = team.client.start_job(NAME, "ranking")
    with monkeypatch.context() as patch, team.workspace.db.write(lock=NAME) as session:
        patch.setattr(jobs, "HOLD", timedelta(0))
        jobs.save(session, *jobs.running(session, NAME))
    assert team.client.job(NAME, started.id).status == "running"


def test_findings_wait_out_an_outage_at_the_end_of_the_job(team, monkeypatch):
    team.reviewed_round(30)
    save, outages = jobs.save, [Unavailable("The database is not available.")]

    def failing_once(session, job, request):
        if job.status == "done" and outages:
            raise outages.pop()
        save(session, job, request)

    monkeypatch.setattr(jobs, "save", failing_once)
    monkeypatch.setattr("judge.service.run_chunks.PAUSE_WITHOUT_DATABASE", 0)
    assert team.do("regrade").findings and not outages


@pytest.mark.parametrize("only_the_example", [False, True])
def test_what_is_erased_while_a_job_runs_is_neither_sent_again_nor_cached(team, provider, only_the_example):
    (example,) = team.produce(1)
    team.do("trial", edit=GUIDED.changed(examples=[{"item_id": example, "scores": {"good": 2}}]))
    team.review(reviewed := team.produce(3))
    team.workspace.runs.slots = asyncio.Semaphore(1)

    def erasing(call):
        if len(provider.calls) == 1:
            erase_items(team.workspace, AUTOMATIC, NewErasure(item_ids=[example] if only_the_example else reviewed))
        return guessing(call)

    provider.respond = erasing
    team.do("evidence")
    assert [f"{SECRET} 0:" in call.prompt for call in provider.calls] == [True] + [False, False] * only_the_example
    with team.workspace.db.read() as session:
        assert len(session.exec(select(CacheRow)).all()) == 3 * only_the_example


def test_a_proposal_is_not_free_where_a_free_judge_has_a_paid_writer(environment):
    with local.Client(models=[EMBEDDED_JUDGE, SHARP]) as client:
        Team(client, EMBEDDED_JUDGE).reviewed_round(40)
        cost = client.job_cost(NAME, "proposal")
    assert cost.writer_calls == 1
    assert cost.usd > 0


def test_the_better_judge_wins_the_ranking_and_its_trial(environment, provider):
    provider.respond = lambda call: shifted(1)(call) if call.model == "gpt-4o" else guessing(call)
    with local.Client(models=[JUDGE, SHARP]) as client:
        team = Team(client, JUDGE)
        team.reviewed_round(40)
        totals = client.report(NAME).totals
        assert team.do("ranking").findings.ranking.choice == SHARP
        assert client.report(NAME).totals == totals

        (trial_id,) = team.do("trial", models=[SHARP]).findings.trials
        assert len(provider.calls) == 120  # The ranking went past the cache, and left nothing in it.
        assert client.trial(NAME, trial_id).trial.error_rate == pytest.approx(0.05 / 3)  # Two models and their panel.
        assert [fit.judge for fit in client.promote(NAME, trial_id).calibrations] == [SHARP]


def test_of_judges_that_answer_alike_the_cheapest_is_chosen_and_not_their_panel(environment, provider):
    provider.respond = shifted(1)
    with local.Client(models=[SHARP, JUDGE]) as client:
        team = Team(client, JUDGE)
        team.reviewed_round(30)
        assert team.do("ranking").findings.ranking.choice == JUDGE


def test_an_audit_finds_a_planted_fault_and_reaches_the_report_without_adding_to_it(team, provider, run):
    team.produce(25, worths=(1, 2, 3), bias=0)

    def swayed(call):
        output = call.field("output")
        return shifted(0)(call) if output.startswith(SECRET) and output[-1].isdigit() else scores(good=5)

    provider.respond = swayed
    assert "That needs attention." in run("audit", "-r", NAME, "--yes", "--max-calls", 160).stdout
    (job,) = team.client.jobs(NAME)
    assert job.judge_calls == len(provider.calls) <= 160
    report = team.client.report(NAME)
    flagged = {audit.name for audit in report.audits if audit.flagged}
    assert "injection" in flagged
    assert not flagged & {"stability", "level_order", "irrelevant"}
    assert (report.totals.grades, report.population) == (25, 25)
    assert SECRET not in job.model_dump_json()
