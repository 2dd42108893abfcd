"""The first moments of the process, and the first start of all, with nothing compiled."""

import os
import subprocess
import sys
import time

import chess
import psutil
import pytest

from support import PLYWISE
from support.conversation import PATIENCE, Conversation


def compilers_of(engine):
    return psutil.Process(engine.process.pid).children(recursive=True)


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return result


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def assert_searches(engine):
    lines = engine.ask("position startpos", "go depth 5", until="bestmove")
    assert lines[-2].startswith("info depth 5 ")
    assert not any("compiling" in line for line in lines)


@pytest.mark.parametrize(
    ("greeting", "answer"), [("uci\n", "uciok"), ("xboard\nprotover 2\n", "feature done=0")]
)
def test_nothing_heavy_is_imported_before_the_handshake(greeting, answer):
    output = subprocess.run(
        [sys.executable, "-X", "importtime", *PLYWISE[1:]],
        input=greeting,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        timeout=PATIENCE,
    ).stdout
    before, after = (
        {line.split("|")[-1].strip() for line in part.splitlines()} for part in output.split(answer)
    )
    assert "click" in before and "chess" in after
    assert before.isdisjoint({"chess", "numpy", "llvmlite", "numba", "rich"})
    assert after.isdisjoint({"numba", "rich", "prompt_toolkit"})


def test_a_person_at_a_terminal_gets_a_hint_and_can_interrupt():
    pexpect = pytest.importorskip("pexpect")
    with pexpect.spawn(PLYWISE[0], PLYWISE[1:], timeout=PATIENCE, encoding="utf-8") as terminal:
        terminal.expect("plywise play.*plywise --help")
        terminal.sendline("go infinite")
        terminal.expect("info depth")
        terminal.sendintr()
        terminal.expect(pexpect.EOF)
        assert "Traceback" not in terminal.before
        assert terminal.wait() == 130


def test_a_cold_start_plays_at_once_and_its_compiling_outlives_a_kill(tmp_path):
    with Conversation(PLYWISE_CACHE_DIR=str(tmp_path)) as engine:
        lines = engine.ask("uci", "isready", "go wtime 1 btime 1", until="bestmove")
        assert lines.index("uciok") < lines.index("readyok")
        assert "still compiling" in lines[-3] and " score " in lines[-2]
        assert chess.Board().parse_uci(lines[-1].split()[1])
        compilers = wait_until(lambda: compilers_of(engine))
    assert not list(tmp_path.glob("search*.code"))
    wait_until(lambda: all(map(has_ended, compilers)))
    cached = {path: path.stat().st_mtime_ns for path in tmp_path.glob("*.code")}
    assert any(path.name.startswith("search") for path in cached)

    with Conversation(PLYWISE_CACHE_DIR=str(tmp_path)) as engine:
        assert_searches(engine)
    assert {path: path.stat().st_mtime_ns for path in tmp_path.glob("*.code")} == cached


SMALL_ENGINE = """
import sys
from plywise.engine import Engine
from plywise.engine.playing import preparation
preparation.PLAYING_KERNELS = preparation.PLAYING_KERNELS[:2]  # the search takes long to compile
print(Engine(hash_mb=1).prepare(), "numba" in sys.modules)
"""


def test_with_a_cache_that_cannot_be_written_the_compiler_hands_its_code_over(tmp_path):
    (tmp_path / "file").touch()  # not even an administrator can make a folder inside it
    environment = {**os.environ, "PLYWISE_CACHE_DIR": str(tmp_path / "file" / "cache")}
    output = subprocess.check_output([sys.executable, "-c", SMALL_ENGINE], env=environment)
    assert output.split() == [b"True", b"False"]
