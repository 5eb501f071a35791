"""Downloads, in real processes, from a loopback hub that serves a tiny model with random weights."""

import hashlib
import json
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from safetensors.numpy import save
from tokenizers import Tokenizer
from tokenizers.models import WordLevel

from judge.embedded.cache import folder_of
from judge.embedded.catalog import EMBEDDER

CHECK = """
from judge.checks import CheckError, run_checks
from judge.core.check import Resembles
from judge.core.item import Item
try:
    print(run_checks([Resembles(type="similarity", min=1, value="a")], Item(output="a"))[0].passed)
except CheckError as error:
    print(error.code, error)
"""
GRADE_THRICE = """
import asyncio
from judge.core.item import Item
from judge.core.rubric import Rubric
from judge.grading.embedded import EmbeddedJudge
rubric = Rubric(name="r", criteria={"it": {"question": "Is it?"}})
for _ in range(3):
    grade = asyncio.run(EmbeddedJudge("embedded/flan-t5-small").grade(rubric, Item(output="a")))
    print(grade.status, grade.error.code, grade.error.message)
"""


def tiny_bert():
    vocabulary = {"<unk>": 0, "<s>": 1, "</s>": 2, "a": 3}
    block = "encoder.layer.0"
    linears = [f"{block}.attention.self.{part}" for part in ("query", "key", "value")]
    linears += [f"{block}.{part}.dense" for part in ("attention.output", "intermediate", "output")]
    norms = [f"{part}.LayerNorm" for part in ("embeddings", f"{block}.attention.output", f"{block}.output")]
    shapes = {f"embeddings.{kind}_embeddings.weight": (4, 8) for kind in ("word", "token_type", "position")}
    shapes |= {f"{name}.weight": (8, 8) for name in linears} | {f"{name}.weight": (8,) for name in norms}
    shapes |= {f"{name}.bias": (8,) for name in linears + norms}
    config = {"model_type": "bert", "vocab_size": 4, "num_hidden_layers": 1, "num_attention_heads": 1}
    random = np.random.default_rng(0)
    return {
        "config.json": json.dumps({**config, "layer_norm_eps": 1e-6}).encode(),
        "tokenizer.json": Tokenizer(WordLevel(vocabulary, "<unk>")).to_str().encode(),
        "model.safetensors": save({name: random.random(shape, dtype=np.float32) for name, shape in shapes.items()}),
    }


class Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        name = self.path.rpartition("/")[2]
        self.server.requests.append((self.command, name))
        body = self.server.files.get(name, b"")
        self.send_response(200 if body else 404)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("ETag", hashlib.sha256(body).hexdigest())
        self.send_header("X-Repo-Commit", EMBEDDER.commit)
        self.end_headers()
        return body

    def do_GET(self):
        body = self.do_HEAD()
        if self.path.endswith(".safetensors"):
            self.server.sending_weights.set()
            self.server.may_finish.wait(60)
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.requests = tiny_bert(), []
        server.sending_weights, server.may_finish = threading.Event(), threading.Event()
        server.may_finish.set()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.delenv("HF_HUB_ETAG_TIMEOUT", raising=False)  # One set for a mirror may not fit a socket.
        monkeypatch.setenv("HF_HOME", str(tmp_path / "hub"))
        monkeypatch.setenv("JUDGE_MODEL_CACHE", str(tmp_path / "models"))
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def start(script):
    return subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, text=True)


def printed(process):
    return process.communicate(timeout=120)[0].strip()


def test_two_processes_share_one_download_and_a_third_needs_no_hub(hub):
    assert [printed(process) for process in [start(CHECK), start(CHECK)]] == ["True", "True"]
    assert hub.requests.count(("GET", "model.safetensors")) == 1
    assert not list(folder_of(EMBEDDER).parent.rglob("*.safetensors"))
    hub.requests.clear()
    assert printed(start(CHECK)) == "True"
    assert not hub.requests


def test_a_killed_download_leaves_nothing_that_passes_for_a_model(hub):
    hub.may_finish.clear()
    process = start(CHECK)
    assert hub.sending_weights.wait(60)
    process.kill()
    process.communicate()
    assert not folder_of(EMBEDDER).exists()
    hub.may_finish.set()
    assert printed(start(CHECK)) == "True"


def test_a_failed_download_is_a_grade_error_and_is_not_repeated_for_each_item(hub):
    hub.files = {}
    lines = printed(start(GRADE_THRICE)).splitlines()
    assert len(lines) == 3
    assert all(line.startswith("error model_unavailable Could not download") for line in lines)
    assert hub.requests.count(("HEAD", "config.json")) == 1


def test_a_damaged_model_is_a_check_error_that_says_what_to_do(hub):
    folder_of(EMBEDDER).mkdir(parents=True)
    said = printed(start(CHECK))
    assert said.startswith("model_unavailable")
    assert "Delete it" in said


def test_a_download_shows_its_progress_on_standard_error_only(hub):
    done = subprocess.run([sys.executable, "-c", CHECK], capture_output=True, text=True, check=True)
    assert done.stdout.strip() == "True"
    assert "model.safetensors:   0%|" in done.stderr
