"""Driving a session: line by line in this process, or the real command on a pseudo-terminal."""

import contextlib
import io
import os
import time

import pytest
from click.testing import CliRunner
from rich.console import Console

from plywise.cli import main
from plywise.protocols.terminal.drawing.board import Look
from plywise.protocols.terminal.plain import run_plain

from support import PLYWISE

PATIENCE = 240  # seconds, enough to compile on a busy machine


def typing_into(session, lines):
    console = Console(file=io.StringIO(), width=80, color_system=None)
    with contextlib.closing(session):
        run_plain(session, console, Look.of(console), io.StringIO(lines))
    return console.file.getvalue()


def type_line(session, line):
    """The last message, once the session has finished thinking."""
    session.handle(line)
    while session.thinking:
        session.thinking.wait()
        session.advance()
    return session.messages[-1].text


class Terminal:
    """Reads the screen as a terminal would draw it."""

    def __init__(self, *arguments, **environment):
        pexpect, pyte = pytest.importorskip("pexpect"), pytest.importorskip("pyte")
        self.silence = (pexpect.TIMEOUT, pexpect.EOF)
        self.screen = pyte.Screen(80, 24)
        self.stream, self.raw = pyte.ByteStream(self.screen), b""
        environment = {**os.environ, "TERM": "xterm-256color", "PYTHONUTF8": "1", **environment}
        command = [*PLYWISE[1:], *map(str, arguments)]
        self.child = pexpect.spawn(PLYWISE[0], command, env=environment, dimensions=(24, 80))
        self.send = self.child.send

    @property
    def text(self):
        return "\n".join(self.screen.display)

    def wait_until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert time.monotonic() < deadline, self.text
            try:
                data = self.child.read_nonblocking(65_536, 0.1)
            except self.silence:
                assert self.child.isalive() or condition(), self.text
            else:
                self.raw += data
                self.stream.feed(data.replace("\ufe0e".encode(), b""))

    def expect(self, *texts):
        self.wait_until(lambda: all(text in self.text for text in texts))

    def click(self, column, row):
        self.send(f"\x1b[<0;{column + 1};{row + 1}M\x1b[<0;{column + 1};{row + 1}m")

    def close(self):
        self.child.close(force=True)


def terminal(*arguments, **environment):
    return contextlib.closing(Terminal(*arguments, **environment))


def piped(*arguments, lines=""):
    """The command's output in plain mode, run in this process."""
    result = CliRunner().invoke(main, list(map(str, arguments)), lines, catch_exceptions=False)
    return result.output
