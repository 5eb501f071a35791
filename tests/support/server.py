"""`judge serve` as a process of its own, on a free loopback port."""

import os
import re
import socket
import subprocess
import sys
import time

import httpx

from judge.client import Client

ADMIN_KEY = "admin-key-for-tests-0123456789"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Server:
    def __init__(self, folder, **env):
        self.folder, self.port = folder, free_port()
        self.url, self.log = f"http://127.0.0.1:{self.port}", folder / f"server-{self.port}.log"
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("JUDGE_")}
        self.env = inherited | {"JUDGE_HOME": str(folder / "home"), "JUDGE_ADMIN_KEY": ADMIN_KEY} | env

    def start(self):
        command = [sys.executable, "-m", "judge.cli", "serve", "--port", str(self.port)]
        with self.log.open("w") as log:
            self.process = subprocess.Popen(command, env=self.env, cwd=self.folder, stdout=log, stderr=log)
        deadline = time.monotonic() + 120
        while self.process.poll() is None and time.monotonic() < deadline:
            try:
                httpx.get(f"{self.url}/v1/health", timeout=60)
                return self
            except httpx.TransportError:
                time.sleep(0.1)
        self.process.kill()
        raise AssertionError(f"The server did not start:\n{self.log.read_text()}")

    def stop(self, *, kill=False):
        (self.process.kill if kill else self.process.terminate)()
        self.process.wait(60)

    @property
    def sign_in_link(self):
        return re.search(r"http\S+/sign-in\S*", self.log.read_text())[0]

    def client(self, key=ADMIN_KEY):
        return Client(self.url, key)

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()
