"""Scripted engines for the arena's tests."""

import contextlib
import subprocess
import sys
import time
from pathlib import Path

import chess
import psutil

from plywise.engine.files.pgn import read_games

MOCK = Path(__file__).parents[1] / "arena" / "mock_engine.py"
FOOLS_MATE = "line:f2f3,e7e5,g2g4,d8h4"


def mock(*words):
    """An engine as the command line takes it."""
    return " ".join(f'"{word}"' for word in (sys.executable, "-IS", MOCK, *words))


def flawed(flaw=""):
    words = (sys.executable, MOCK.with_name("flawed_engine.py"), flaw or "sound", "proto=uci")
    return " ".join(f'"{word}"' for word in words)


def openings_file(folder, fen=chess.STARTING_FEN):
    (folder / "openings.epd").write_text(fen)
    return folder / "openings.epd"


@contextlib.contextmanager
def started(*command, **settings):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "encoding": "utf-8"}
    with subprocess.Popen(list(map(str, command)), **pipes | settings) as process:
        try:
            yield process
        finally:
            process.kill()


def games_in(pgn):
    return pgn.read_bytes().count(b"[GameId") if pgn.exists() else 0


def numbers_in(pgn):
    return sorted(int(each.game.headers["GameId"].split("-")[1]) for each in read_games(pgn))


def logged(path):
    """What a mock with `log:` was sent, and the processes that it ran as."""
    lines = [line.partition(" ") for line in path.read_text().splitlines()] if path.exists() else []
    return [line[2] for line in lines], {int(line[0]) for line in lines if line[2]}


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def wait_until(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
