"""A throwaway PostgreSQL cluster on a free loopback port, from the machine's own binaries."""

import os
import secrets
import shutil
import subprocess
import tempfile
from pathlib import Path

from tests.support.server import free_port


def binaries():
    on_path = shutil.which("initdb")
    found = [Path(on_path).resolve()] if on_path else sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    return found[-1].parent if found else None


class Cluster:
    def __init__(self, **settings):
        self.port, self._password = free_port(), secrets.token_hex(8)
        self._settings = {"port": self.port, "listen_addresses": "127.0.0.1", "unix_socket_directories": ""} | settings
        self._user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL does not run as root.

    def __enter__(self):
        self._folder = Path(tempfile.mkdtemp(prefix="judge-postgresql-"))
        (self._folder / "password").write_text(self._password)
        if self._user:
            shutil.chown(self._folder, self._user)
            shutil.chown(self._folder / "password", self._user)
        self._run(
            "initdb", "-U", "judge", "-A", "scram-sha-256", "--pwfile=password", "-E", "UTF8", "--no-locale", "-N"
        )
        with (self._folder / "data" / "postgresql.conf").open("a") as file:
            file.writelines(f"{name} = '{value}'\n" for name, value in self._settings.items())
        self.start()
        return self

    def __exit__(self, *_):
        if (self._folder / "data" / "postmaster.pid").exists():
            self.stop()
        shutil.rmtree(self._folder)

    def start(self):
        self._run("pg_ctl", "start", "--wait", "--log", "log")

    def stop(self):
        """As abruptly as a crash."""
        self._run("pg_ctl", "stop", "--wait", "--mode", "immediate")

    def new_database(self):
        import psycopg

        name = f"judge_{secrets.token_hex(4)}"
        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self._url(name)

    def _url(self, database):
        return f"postgresql://judge:{self._password}@127.0.0.1:{self.port}/{database}"

    def _run(self, program, *arguments):
        command = [binaries() / program, "-D", "data", *arguments]
        ran = subprocess.run(command, cwd=self._folder, user=self._user, capture_output=True, text=True)
        assert ran.returncode == 0, ran.stderr
