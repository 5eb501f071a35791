import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager

import pytest
from sqlalchemy import event

from judge import local
from judge.core.errors import Unavailable
from judge.core.grade import Grade
from judge.core.item import Item
from judge.core.run import Resumption, RunOptions
from judge.service import runs
from judge.service.access import check_database
from judge.service.heartbeat import MISSED_BEATS, Heartbeat
from judge.service.run_progress import get_run
from judge.service.run_results import Result, save_results
from judge.service.schedules import Schedule
from judge.service.working import working
from judge.service.workspace import Workspace
from judge.settings import load_settings
from judge.store import grades, items
from judge.store import runs as stored_runs
from judge.store.database import Database
from tests.support.runs import eventually, numbered, start_worker
from tests.support.workspace import RUBRIC

pytestmark = pytest.mark.anyio


@asynccontextmanager
async def worker(schedules=(), **settings):
    workspace = Workspace(load_settings(**settings))
    try:
        async with working(workspace, schedules):
            yield workspace
    finally:
        await workspace.aclose()


async def start(workspace, count):
    return await runs.start_run(workspace, RUBRIC, [Item(**each) for each in numbered(count)], RunOptions())


async def until(condition):
    await asyncio.to_thread(eventually, condition)


def a_grade():
    return Grade(item_id="a", rubric=RUBRIC.name, rubric_version=RUBRIC.version, judge="model")


async def test_a_stopped_worker_hands_its_run_on_and_nothing_is_paid_twice(environment, provider):
    provider.delay = 0.05
    async with worker(concurrency=2) as first:
        run = await start(first, 200)
        await until(lambda: provider.calls)
    assert len(provider.calls) < 200
    provider.delay = 0
    async with worker() as second:
        await until(lambda: get_run(second, run.id).status == "done")
    assert len(provider.calls) == 200


async def test_the_work_of_a_killed_worker_is_taken_over(environment, provider, tmp_path, monkeypatch):
    monkeypatch.setattr("judge.service.heartbeat.MISSED_BEATS", 2)
    monkeypatch.setattr("judge.service.worker.SECONDS_BETWEEN_BEATS", 0.1)
    provider.delay = 0.2
    async with worker() as first:
        run = await runs.start_run(first, RUBRIC, [Item(**each) for each in numbered(100)], RunOptions(), start=False)
        await first.runs.drain()
        await runs.resume(first, run.id, Resumption())
    doomed = start_worker(tmp_path, JUDGE_CONCURRENCY="2")
    try:
        await until(lambda: len(provider.calls) > 4)
    finally:
        doomed.kill()
        doomed.wait()
    provider.delay = 0
    async with worker() as survivor:
        await until(lambda: get_run(survivor, run.id).status == "done")
        with survivor.db.read() as session:
            assert sum(tally.grades for tally in grades.tallies(session, RUBRIC.name, RUBRIC.version)) == 100
    assert 100 <= len(provider.calls) <= 103


async def test_writers_that_wait_for_a_long_write_leave_health_answering(environment):
    async with worker() as workspace:
        long_write = threading.Event()
        waiting = asyncio.gather(*(asyncio.to_thread(long_write.wait) for _ in range(40)))
        try:
            await asyncio.wait_for(check_database(workspace), 30)
        finally:
            long_write.set()
        assert all(await waiting)


async def test_a_run_that_no_worker_is_left_for_is_resumed_without_one(environment, provider):
    provider.delay = 0.05
    async with worker(concurrency=1) as stopped:
        run = await start(stopped, 40)
    provider.delay = 0
    async with local.AsyncClient() as own:
        assert (await own.resume_run(run.id)).status == "running"
        assert (await asyncio.wait_for(own.follow_run(run.id), 30)).status == "done"
    assert len(provider.calls) == 40


async def test_a_worker_leaves_a_local_clients_run_alone(client, provider):
    provider.delay = 0.02
    async with worker(), local.AsyncClient(concurrency=1) as own:
        await own.grade_many("replies", numbered(50))
    assert (len(provider.calls), provider.most_in_flight) == (50, 1)


async def test_a_schedule_runs_once_for_each_time_that_is_due_however_often_workers_start(environment):
    done = []

    def yearly(name):
        async def work(workspace):
            done.append(name)

        return Schedule(name, "0 0 1 1 *", work)

    async with worker([yearly("first")]):
        await until(lambda: done)
        await asyncio.sleep(0.3)
    async with worker([yearly("first"), yearly("second")]):
        await until(lambda: "second" in done)
    assert done == ["first", "second"]


def test_a_worker_is_struck_off_only_when_others_have_been_heard_and_it_has_not(database_url):
    db = Database(database_url)
    lively, slow, dead = (Heartbeat(db, name) for name in ("lively", "slow", "dead"))
    dead.beat()
    for _ in range(2):
        slow.beat()
        for _ in range(MISSED_BEATS):
            lively.beat()
    assert lively.alive() == {"lively", "slow"}
    db.close()


def test_a_result_brought_by_two_workers_is_stored_once(client, database_url):
    run, db = client.start_run("replies", numbered(2), start=False), Database(database_url)
    with db.read() as session:
        [entry] = stored_runs.pending(session, run.id, 0, 1)
    for judge in ("one", "other"):
        save_results(db, [Result(run.id, entry, a_grade().model_copy(update={"judge": judge}))])
    db.close()
    assert (client.run(run.id).graded, [grade.judge for grade in client.grades("replies")]) == (1, ["one"])


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)  # Only SQLite can be given a limit on its size.
def test_a_full_disk_refuses_new_work_clearly_and_a_run_goes_on_afterwards(client, provider, monkeypatch, caplog):
    monkeypatch.setattr("judge.service.run_chunks.PAUSE_WITHOUT_DATABASE", 0.05)
    db = client.http.transport._workspace.db
    pages = [1]
    run = client.start_run("replies", numbered(60), start=False)
    event.listen(db.engine, "checkout", lambda connection, *_: connection.execute(f"PRAGMA max_page_count={pages[0]}"))
    client.resume_run(run.id)
    eventually(lambda: "disk is full" in caplog.text)
    with monkeypatch.context() as patch, pytest.raises(Unavailable, match="disk is full"):
        patch.setattr("judge.client.http._PAUSES", [None])
        client.start_run("replies", numbered(1, "Long " * 100_000))
    pages[0] = 10**9
    assert client.follow_run(run.id).graded == len(provider.calls) == 60


async def test_a_restart_of_postgresql_is_reported_and_waited_out(environment, provider, postgresql, postgresql_url):
    provider.delay = 0.02
    async with worker(database_url=postgresql_url, concurrency=4) as workspace:
        run = await start(workspace, 150)
        await until(lambda: get_run(workspace, run.id).graded)
        await asyncio.to_thread(postgresql.stop)
        try:
            with pytest.raises(Unavailable, match="database is not available"):
                get_run(workspace, run.id)
            await asyncio.sleep(0.5)
        finally:
            await asyncio.to_thread(postgresql.start)
        await until(lambda: get_run(workspace, run.id).status == "done")
        assert get_run(workspace, run.id).graded == len(provider.calls) == 150


def test_on_postgresql_processes_that_grade_one_item_at_once_leave_one_grade(environment, postgresql_url):
    with local.Client(database_url=postgresql_url) as client:
        client.put_rubric(RUBRIC)
        db, together = Database(postgresql_url), threading.Barrier(6)
        with db.write() as session:
            [number] = items.put(session, RUBRIC.name, [Item(item_id="a", output="Text")])

        def store(_):
            with db.write() as session:
                session.connection()
                together.wait()
                grades.add(session, [(number, a_grade())])

        with ThreadPoolExecutor(6) as threads:
            list(threads.map(store, range(6)))
        db.close()
        assert len(client.grades("replies")) == 1
