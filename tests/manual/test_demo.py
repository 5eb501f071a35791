from pathlib import Path

from judge import local
from judge.server import run as server


def test_the_demo_keeps_its_own_data_and_pays_once(run, provider, monkeypatch):
    served = []
    monkeypatch.setattr(server, "serve", lambda settings, *_: served.append(settings))
    for _ in range(2):
        result = run("demo")
        assert result.exit_code == 0
        assert result.stdout.count("\nreply-") == len(provider.calls) == 60
        assert "model-labelled" in result.stdout
    assert served[0].home == Path("home/demo").resolve()
    with local.Client(home=served[0].home, database_url=None) as demo, local.Client() as own:
        assert [len(drawn.items) for drawn in demo.rounds("support-reply")] == [50]
        assert own.rubrics() == []
