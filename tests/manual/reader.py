"""Does what a page of the manual says, line by line, in this process."""

import io
import os
import re
import shlex
import subprocess
from pathlib import Path

import click
from click.testing import CliRunner

from judge.cli import main
from tests.support.manual import blocks

ONLY_PARSED = ("serve", "worker")  # They run until they are stopped.
NOT_RUN = ("python3 -m venv ", "docker run ")
_ASSIGNMENT = re.compile(r"[A-Z_]+=")


class _Keyboard(io.BytesIO):
    def isatty(self):
        return True


def steps(page):
    """Each Python block whole, and each shell command alone."""
    for language, code in blocks(page):
        if language == "python":
            yield language, code
        elif language == "sh":
            lines = code.replace("\\\n", "").splitlines()
            yield from ((language, line) for line in lines if line and not line.startswith(("#", *NOT_RUN)))


class Reader:
    """`printed` is the standard output of the last command, and `names` what the Python blocks have defined."""

    def __init__(self, page, client, monkeypatch):
        self.left, self.names, self._monkeypatch = list(steps(page)), {"client": client}, monkeypatch

    def follow(self, until=None, *, fill=(), status=0):
        """Go on to the end, or stop before the step that holds `until`. `fill` maps placeholder patterns to values."""
        count = [until in code for _, code in self.left].index(True) if until else len(self.left)
        now, self.left = self.left[:count], self.left[count:]
        for language, code in now:
            for placeholder, value in dict(fill).items():
                code = re.sub(rf"\b{placeholder}\b", value, code)
            if language == "python":
                exec(code, self.names)
            else:
                self._shell(code, status)

    def _shell(self, line, status):
        words = shlex.split(os.path.expandvars(line), comments=True)
        if words[0] == "export":
            for assignment in words[1:]:
                self._monkeypatch.setenv(*assignment.split("=", 1))
        elif words[0] == "curl":
            self.printed = subprocess.check_output([*words, "--fail-with-body", "--silent"], text=True)
        else:
            self._judge(line, words, status)

    def _judge(self, line, words, status):
        env, into = {}, None
        while _ASSIGNMENT.match(words[0]):
            env.update([words.pop(0).split("=", 1)])
        if words[-2] == ">":
            *words, _, into = words
        program, command, *arguments = words
        assert program == "judge", f"The reader does not know how to run: {line}"
        if command in ONLY_PARSED:
            main.commands[command].make_context(command, arguments, parent=click.Context(main))
            return
        result = CliRunner().invoke(main, [command, *arguments], _Keyboard(b"y\n"), env, catch_exceptions=False)
        assert result.exit_code == status, f"{line}\n{result.output}"
        self.printed = result.stdout
        if into:
            Path(into).write_text(result.stdout, encoding="utf-8")
