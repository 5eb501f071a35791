"""What survives being killed: `python -m benchmarks.durability [kills] [takeover]`."""

import random
import threading
import time
from collections import Counter
from contextlib import suppress
from itertools import count
from pathlib import Path

from benchmarks.runs import main, onlooker, submit
from judge.core.errors import Unavailable
from judge.service.run_progress import get_run
from judge.service.workspace import Workspace
from judge.store import grades
from tests.support.postgresql import Cluster
from tests.support.provider import Provider
from tests.support.runs import eventually, numbered, start_worker
from tests.support.server import Server
from tests.support.workspace import JUDGE, RUBRIC


def kills(folder: Path, items: int = 10_000, times: int = 20) -> None:
    chance, acknowledged, killed_at, ended = random.Random(0), [], [], threading.Event()
    with (
        Provider(delay=0.02) as provider,
        Server(folder, **provider.env, JUDGE_MODELS=JUDGE) as server,
        server.client() as client,
    ):

        def review() -> None:
            for number in count():
                if ended.wait(0.05):
                    return
                answer = {"item_id": f"item-{number % items}", "reviewer": "expert", "criterion": "polite"}
                with suppress(Unavailable):
                    client.add_reviews(RUBRIC.name, [answer | {"score": True, "critique": str(number)}])
                    acknowledged.append(str(number))

        run = client.start_run(RUBRIC, numbered(items))
        (reviewing := threading.Thread(target=review, daemon=True)).start()
        seen_grades = set()
        for _ in range(times):
            enough = len(provider.calls) + chance.randint(50, items // times - 50)
            eventually(lambda enough=enough: len(provider.calls) >= enough, 300)
            seen_grades |= {grade.id for grade in client.page_of_grades(RUBRIC.name, newest_first=True).data}
            server.stop(kill=True)
            server.start()
            killed_at.append(len(provider.calls))
        run = client.follow_run(run.id)
        ended.set()
        reviewing.join()
        reviews = Counter(each.critique for each in client.reviews(RUBRIC.name))
        lost_grades = seen_grades - {grade.id for grade in client.run_grades(run.id)}
    print(f"{run.status}: {run.graded:,} graded and {run.errors} errors after {times} kills")
    print(f"grade rows: {_grade_rows(onlooker(f'sqlite:///{folder}/home/judge.db')):,}")
    print(f"grades read before a kill: {len(seen_grades):,}, lost: {len(lost_grades)}")
    print(
        f"reviews acknowledged: {len(acknowledged):,}, lost: {len(set(acknowledged) - reviews.keys())}, "
        f"stored twice: {reviews.total() - len(reviews)}"
    )
    outputs = [call.field("output") for call in provider.calls]
    last_call = {output: at for at, output in enumerate(outputs)}
    wasted = [at for at, output in enumerate(outputs) if at != last_call[output]]
    distances = [min((kill - at for kill in killed_at if kill > at), default=len(outputs)) for at in wasted]
    print(f"calls repeated: {len(wasted)}, all among the last {max(distances, default=0)} before a kill")


def takeover(folder: Path, items: int = 2000) -> None:
    with Cluster() as cluster, Provider(delay=0.2) as provider:
        workspace = onlooker(url := cluster.new_database())
        env = provider.env | {"JUDGE_MODELS": JUDGE, "JUDGE_DATABASE_URL": url, "JUDGE_CONCURRENCY": "4"}
        # Each worker has a key of its own, by which the provider tells them apart.
        workers = [start_worker(folder, **env | {"OPENAI_API_KEY": f"sk-worker-{number}"}) for number in range(3)]

        def asked_by(number: int) -> set[str]:
            return {call.field("output") for call in provider.calls if call.headers["authorization"][-1] == str(number)}

        try:
            run = submit(workspace, items, "Reply")
            eventually(lambda: all(len(asked_by(number)) > 10 for number in range(3)), 300)
            workers[0].kill()
            killed = time.perf_counter()
            eventually(lambda: time.sleep(0.5) or asked_by(0) & (asked_by(1) | asked_by(2)), 300)
            print(f"the killed worker's calls were made again after {time.perf_counter() - killed:.0f} s")
            cluster.stop()
            try:
                get_run(workspace, run.id)
            except Unavailable as error:
                print(f"with the database stopped at {len(provider.calls):,} calls: {error}")
            time.sleep(10)
            cluster.start()
            restarted, before = time.perf_counter(), get_run(workspace, run.id).graded
            eventually(lambda: get_run(workspace, run.id).graded > before, 300)
            print(f"grades were stored again {time.perf_counter() - restarted:.1f} s after it came back")
            eventually(lambda: get_run(workspace, run.id).status == "done", 600)
            run = get_run(workspace, run.id)
            print(f"{run.graded:,} graded, {_grade_rows(workspace):,} grade rows, {len(provider.calls):,} calls")
        finally:
            for worker in workers:
                worker.terminate()
                worker.wait()


def _grade_rows(workspace: Workspace) -> int:
    """Superseded ones too."""
    with workspace.db.read() as session:
        return sum(tally.grades for tally in grades.tallies(session, RUBRIC.name, RUBRIC.version))


if __name__ == "__main__":
    main(kills, takeover)
