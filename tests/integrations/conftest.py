"""One live server for all the real tools."""

import json
import os
import sys
from pathlib import Path

import pytest

from tests.support.provider import Provider, Reply, verdict
from tests.support.server import Server
from tests.support.workspace import JUDGE

SLOW_SECONDS = 8


def _respond(call):
    """As the model under test it repeats the question, whose markers then steer it as the judge."""
    if not call.criteria:
        return call.texts[-1].removeprefix("Say: ")
    if "[slow]" in (call.field("output") or ""):
        return Reply(json.dumps(verdict(call)), delay=SLOW_SECONDS)
    return verdict(call)


@pytest.fixture(scope="session")
def live_provider():
    with Provider(_respond) as running:
        yield running


@pytest.fixture(scope="session")
def live(live_provider, tmp_path_factory):
    settings = {"JUDGE_MODELS": JUDGE, "HF_HUB_OFFLINE": "1"}
    with Server(tmp_path_factory.mktemp("live"), **live_provider.env, **settings) as server:
        yield server


@pytest.fixture(scope="module")  # The fuzzer revokes the keys that it finds.
def tool_env(live, live_provider):
    """What a user's shell would hold, with a caller's key and every tool's telemetry off."""
    with live.client() as owner:
        key = owner.issue_key("ci", "caller").secret
    nowhere = f"http://127.0.0.1:{live_provider.port}"  # promptfoo posts one event even so.
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("JUDGE_", "PYTEST_"))}
    return {name: value for name, value in inherited.items() if not name.lower().endswith("_proxy")} | {
        **live_provider.env,
        "OPENAI_BASE_URL": live_provider.url,
        "JUDGE_URL": live.url,
        "JUDGE_API_KEY": key,
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
        "HTTPS_PROXY": nowhere,
        "NO_PROXY": "127.0.0.1",
        "PROMPTFOO_DISABLE_TELEMETRY": "1",
        "PROMPTFOO_DISABLE_UPDATE": "1",
        "PROMPTFOO_DISABLE_SHARING": "1",
        "PROMPTFOO_DISABLE_REMOTE_GENERATION": "1",
        "DEEPEVAL_TELEMETRY_OPT_OUT": "1",
        "DEEPEVAL_UPDATE_WARNING_OPT_IN": "0",
        "DEEPEVAL_DISABLE_DOTENV": "1",
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
    }
