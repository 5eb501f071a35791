"""`judge serve` as a process, directly and behind the proxy that the docs describe."""

import json
import os
import re
import shutil
import socket
import subprocess
import time
from pathlib import Path

import httpx
import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from judge.core.limits import MAX_BODY, MAX_SOCKET_MESSAGE
from tests.support.api import bearer
from tests.support.server import ADMIN_KEY, Server, free_port
from tests.support.workspace import JUDGE

MANUAL = Path(__file__).parents[2] / "docs" / "operating.md"
# Keeps Caddy on loopback, with a certificate of its own making that nothing else trusts.
CADDY_APART = "{\nadmin off\ndefault_bind 127.0.0.1\nlocal_certs\nskip_install_trust\nauto_https disable_redirects\n}\n"
BLOCKED_IMAGE = """url => new Promise(done => {
    document.addEventListener("securitypolicyviolation", event => done(event.effectiveDirective));
    const image = new Image();
    image.onerror = image.onload = () => setTimeout(done, 2000, "requested");
    image.src = url;
})"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    settings = {"JUDGE_PUBLIC_URL": f"https://judge.localhost:{free_port()}", "JUDGE_ALLOWED_HOSTS": "inside"}
    with Server(tmp_path_factory.mktemp("server"), JUDGE_MODELS=JUDGE, JUDGE_LOG_LEVEL="debug", **settings) as running:
        yield running


@pytest.fixture
def proxy(server, tmp_path):
    if not shutil.which("caddy"):
        pytest.skip("The proxy test needs Caddy on PATH")
    public = httpx.URL(server.env["JUDGE_PUBLIC_URL"])
    recipe = re.search(r"```caddyfile\n(.*?)```", MANUAL.read_text(), re.DOTALL)[1]
    recipe = recipe.replace(":8000", f":{server.port}").replace("judge.example.com", public.netloc.decode())
    (tmp_path / "Caddyfile").write_text(CADDY_APART + recipe)
    homes = dict.fromkeys(("HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME"), str(tmp_path))
    with subprocess.Popen(["caddy", "run"], cwd=tmp_path, env=os.environ | homes, stderr=subprocess.PIPE) as caddy:
        try:
            assert any(b"certificate obtained" in line for line in caddy.stderr)
            time.sleep(0.2)  # It says so just before it starts to use it.
            yield str(public)
        finally:
            caddy.kill()


def open_socket(server, **options):
    return connect(f"ws://127.0.0.1:{server.port}/_stcore/stream", subprotocols=["streamlit"], **options)


def test_an_invitation_works_through_the_documented_proxy_and_loads_nothing_from_elsewhere(server, proxy, visit):
    invited = server.client().issue_key("expert-1", "reviewer")
    assert invited.link.startswith(f"{proxy}/sign-in#")
    page = visit(invited.link, ignore_https_errors=True)
    page.get_by_test_id("stMain").get_by_role("heading").first.wait_for()
    assert page.received and "link" not in page.get_by_test_id("stMain").get_by_role("heading").first.inner_text()

    cookie = next(each for each in page.context.cookies() if each["name"] == "judge_key")
    assert cookie["httpOnly"] and cookie["secure"] and invited.secret not in page.url
    assert page.outside == []
    assert page.evaluate(BLOCKED_IMAGE, f"https://127.0.0.1:{server.port}/favicon.png") == "img-src"
    page.outside = []


@pytest.mark.parametrize("path", ["/", "/sign-in", "/v1/me"])
def test_foreign_hosts_and_other_sites_are_refused(server, path):
    with httpx.Client(base_url=server.url, headers=bearer(ADMIN_KEY)) as http:
        for headers, status in [
            ({"Host": "elsewhere.example"}, 403),
            ({"Host": "["}, 403),
            ({"Origin": "https://elsewhere.example"}, 403),
            ({"Origin": "http://127.0.0.1:1"}, 403),
            ({"Origin": "null"}, 403),
            ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "no-cors"}, 403),
            ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "navigate"}, 200),
            ({"Host": "Inside:8000"}, 200),
            ({"Origin": server.url}, 200),
            ({"Origin": server.env["JUDGE_PUBLIC_URL"]}, 200),
        ]:
            assert http.get(path, headers=headers).status_code == status, headers


def test_a_websocket_is_refused_from_another_site_and_closed_on_a_huge_message(server):
    with pytest.raises(InvalidStatus, match="403"):
        open_socket(server, origin="http://localhost:1")
    with open_socket(server, origin=server.url) as websocket, pytest.raises(ConnectionClosed, match="1009"):
        websocket.send(bytes(MAX_SOCKET_MESSAGE + 1))
        websocket.recv(30)


@pytest.mark.parametrize(("key", "status"), [("wrong", b"401"), (ADMIN_KEY, b"413")])
def test_an_upload_needs_a_key_and_is_refused_by_its_length_alone(server, key, status):
    head = f"PUT /_stcore/upload_file/a/b HTTP/1.1\r\nHost: localhost\r\nCookie: judge_key={key}\r\n"
    with socket.create_connection(("127.0.0.1", server.port), timeout=30) as connection:
        connection.sendall(f"{head}Content-Length: {MAX_BODY + 1}\r\n\r\n".encode())
        assert connection.recv(100).split()[1] == status


def test_it_stops_cleanly_with_a_websocket_open_and_has_logged_no_text_or_key(server):
    rubric = {"name": "short", "checks": [{"type": "length", "max": 100}]}
    with httpx.Client(base_url=server.url, headers=bearer(ADMIN_KEY)) as http:
        assert http.post("/v1/grade", json={"rubric": rubric, "output": "card 4242"}).status_code == 200
        assert http.post("/v1/grade", json={"rubric": rubric, "card 4242": 1}).status_code == 422
        assert http.get("/v1/grades/card 4242").status_code == 404
        assert http.post("/sign-in").status_code == 204
    with open_socket(server):
        server.stop()
    assert server.process.returncode == 0

    log = server.log.read_text()
    greeting, *entries = log.splitlines()
    assert greeting.endswith("/sign-in") and not re.search(f"card|cj_|{ADMIN_KEY}", log)
    assert {"POST /v1/grade 200", "POST /v1/grade 422", "Stopped."} <= {json.loads(each)["message"] for each in entries}
    assert "graceful shutdown exceeded" not in log
