import json
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from pydantic import SecretStr

from judge import local
from judge.client.calls import wait_for
from judge.core.base import now
from judge.core.report import kappa_gate
from judge.reports.markdown import render_markdown
from judge.service import following_up, rounds, weekly
from judge.service.schedules import SCHEDULES
from tests.support.improving import GUIDED, NAME, SECRET, Team, shifted

MONDAY = (now() + timedelta(days=7 - now().weekday())).replace(hour=0, minute=5)
WEEK = timedelta(weeks=1)


@pytest.fixture
def clock(monkeypatch):
    def set_to(moment):
        for module in (rounds, weekly):
            monkeypatch.setattr(module, "now", lambda: moment)

    return set_to


@pytest.fixture
def webhook(team):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            server.messages.append(json.loads(self.rfile.read(int(self.headers["Content-Length"])))["text"])
            self.send_response(server.status)
            self.end_headers()

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.messages, server.status = [], 200
        team.workspace.settings.webhook_url = SecretStr(f"http://127.0.0.1:{server.server_port}/hook-secret")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_a_week_turns_once_even_after_downtime_and_in_two_processes(team, clock, provider):
    provider.respond = shifted(1)
    team.produce(40, bias=1)
    assert (team.cycle(), team.client.rounds(NAME)) == ([], [])  # The rubric is new this week.
    clock(MONDAY)
    team.cycle()
    (first,) = team.client.rounds(NAME)
    assert (first.name, provider.calls) == (MONDAY.strftime("%G-W%V"), [])
    team.review([draw.item_id for draw in first.items])
    team.produce(10, bias=1)

    clock(MONDAY + 3 * WEEK)
    with local.Client() as other, ThreadPoolExecutor() as pool:
        ran = list(pool.map(lambda client: client.run_weekly_cycle(), [team.client, other]))
    assert sorted(map(len, [*ran, team.cycle()])) == [0, 0, 1]
    assert [(each.population, bool(each.closed_at)) for each in team.client.rounds(NAME)] == [(40, True), (10, False)]
    assert [fit.active for fit in team.client.calibrations(NAME)] == [True]
    assert len(provider.calls) == 80  # The fixed items, twice.
    assert len(team.news) == len(set(team.news)) == 5
    assert f"Round {first.name} is closed, with 40 of its 40 items reviewed." in team.news


def test_a_round_opened_a_day_ago_is_left_open_until_the_week_after(team, clock):
    clock(MONDAY - timedelta(days=1))
    team.produce(5)
    team.client.open_round(NAME, name="mine")
    team.produce(5)
    for moment, closed in ((MONDAY, [False]), (MONDAY + timedelta(days=6), [False]), (MONDAY + WEEK, [True, False])):
        clock(moment)
        team.cycle()
        assert [bool(each.closed_at) for each in team.client.rounds(NAME)] == closed


def test_a_rubric_that_only_tests_use_gets_no_round_unasked(team, clock):
    team.produce(5, source="eval")
    clock(MONDAY)
    team.cycle()
    assert team.client.rounds(NAME) == []


def test_the_schedule_runs_the_cycle_unless_it_is_switched_off(team, clock):
    (schedule,) = (each for each in SCHEDULES if each.name == "weekly-cycle")
    team.produce(5)
    clock(MONDAY)
    for switched_on in (False, True):
        team.workspace.settings.weekly = switched_on
        wait_for(schedule.work(team.workspace))
        assert len(team.client.rounds(NAME)) == switched_on


def test_open_trials_take_a_step_within_the_allowance(team, provider):
    team.workspace.settings.weekly_judge_calls = 25
    team.do("trial", edit=GUIDED)
    team.reviewed_round(40)
    team.cycle()
    assert len(provider.calls) == team.client.trials(NAME)[0].looks[-1].items == 25
    assert team.news[-1].startswith("Trial ")


def test_a_follow_up_that_broke_off_goes_on_without_repeating_a_step(team, monkeypatch):
    team.workspace.settings.weekly_judge_calls = 0
    team.reviewed_round(30)
    with monkeypatch.context() as broken:
        broken.setattr(following_up, "prepare_evidence", None)
        assert [job.status for job in team.cycle()] == ["failed"]
    assert [job.status for job in team.cycle()] == ["done"]
    assert len(team.client.calibrations(NAME)) == 1


def test_a_changed_judge_loses_its_calibration_until_the_labels_are_graded_again(team, provider):
    provider.respond = shifted(1)
    team.reviewed_round(30, bias=1)
    team.cycle()
    assert team.calibration

    provider.respond = shifted(-1)
    team.reviewed_round(5, bias=-1)
    team.cycle()
    drift = team.client.report(NAME).drift
    assert (drift.judge.changed, drift.action, team.calibration) == (True, "withdraw", None)
    assert any("The judge has changed" in text and "withdrawn" in text for text in team.news)
    assert not team.client.calibrate(NAME).active

    assert team.do("regrade").judge_calls == 35
    assert team.calibration
    assert team.do("drift").findings.drift.judge.changed is False


def test_nothing_of_a_changed_judge_comes_back_by_the_cache_a_roll_back_or_the_report(team, provider):
    client, provider.respond = team.client, shifted(1)
    team.reviewed_round(30, bias=1)
    assert client.calibrate(NAME).active
    (trial_id,) = team.do("trial", edit=GUIDED).findings.trials
    client.promote(NAME, trial_id, force=True)
    team.do("regrade")
    assert client.grade(NAME, "worth 3").criteria["good"].score == 4
    team.do("drift")

    provider.respond = shifted(-1)
    assert team.do("drift").findings.drift.judge.changed
    assert client.grade(NAME, "worth 3").criteria["good"].score == 2
    report = client.report(NAME)
    assert "30 reviewed outputs were graded before the judge changed" in render_markdown(report)
    assert kappa_gate(report, 0.1).outcome == "cannot_tell"
    team.do("regrade")
    assert kappa_gate(client.report(NAME), 0.1).outcome == "passed"
    assert client.roll_back(NAME, trial_id).calibrations == []


def test_harsher_reviewers_get_a_calibration_of_their_own(team):
    team.workspace.settings.weekly_judge_calls = 0
    for _ in range(3):
        team.reviewed_round(50, bias=1, worths=(2, 3, 4))
    team.cycle()
    team.reviewed_round(50, bias=1, worths=(2, 3, 4), harshness=1)
    team.cycle()
    assert team.client.report(NAME).drift.action == "refit"
    assert [fitted.evidence.items for fitted in team.calibration.maps] == [50]
    assert any("refitted on the reviews since the change" in text for text in team.news)


def test_imported_scores_are_calibrated_and_watched_without_a_model_call(client, provider):
    team = Team(client, "a-judge-elsewhere")
    team.reviewed_round(30, bias=1)
    team.cycle()
    assert (team.calibration.judge, provider.calls) == ("a-judge-elsewhere", [])


def test_the_webhook_gets_plain_text_once_and_again_after_a_failure(team, webhook, caplog):
    team.produce(3)
    team.client.open_round(NAME, name="<!channel> @here [a](https://example.com)")
    webhook.status = 500
    team.cycle()
    assert "webhook failed (500)" in caplog.text
    assert "hook-secret" not in caplog.text
    webhook.status = 200
    team.cycle()
    team.cycle()
    failed, sent = webhook.messages
    assert failed == sent
    assert "&lt;!channel&gt;" in sent
    assert not any(live in sent for live in ("<", "@here", "](", "://", SECRET))
