"""`plywise games match GAME FOLDER`: submissions, their limits and their reports."""

import json
import shlex
import sys
from pathlib import Path

import pytest

from plywise.protocols.arena.any_game import host

from support.games import games, run_games

GAME = """
from helper import LAST
from plywise.engine.strategies.game import Game

class Auction(Game):
    def initial_state(self): return ()
    def to_move(self, state): return len(state) % 2
    def actions(self, state): return list(range(LAST + 1))
    def result(self, state, action): return (*state, action)
    def is_terminal(self, state): return len(state) == 2
    def utilities(self, state):
        return self.drawn() if state[0] == state[1] else self.won_by(int(state[1] > state[0]))
"""
AGENT = """
import helper

class Agent:
    def __init__(self, game, rng): pass
    def choose(self, state):
        return eval(helper.BID)
"""
MATCH = "match auction.py:Auction class --games 2 --st 30 --concurrency 1 --reports out"


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    Path("auction.py").write_text(GAME)
    Path("helper.py").write_text("LAST = 9")
    yield
    sys.modules.pop("helper", None)


def submit(name, bid="0", agent=AGENT):
    (folder := Path("class", name)).mkdir(parents=True)
    (folder / "agent.py").write_text(agent)
    (folder / "helper.py").write_text(f"BID = {bid!r}")


def results(options=""):
    found = json.loads(run_games(f"{MATCH} --json {options}").stdout)
    counts = ("games", "wins", "draws", "crashes")
    return found, {each["name"]: [each[key] for key in counts] for each in found["engines"]}


def test_each_submission_has_its_own_helpers_and_files_and_failures(monkeypatch):
    monkeypatch.setattr(host, "MOST_RUNNING", 2)
    submit("Lovelace, Ada", "int(open('bid.txt').read())")
    Path("class/Lovelace, Ada/bid.txt").write_text("7")
    submit("bob", "3")
    submit("shaky", "9 if state else 1 / 0")
    found, table = results()
    assert table == {"Lovelace, Ada": [4, 3, 0, 0], "bob": [4, 1, 0, 0], "shaky": [4, 2, 0, 2]}
    assert found["left_out"] == []
    report = Path("out/shaky.txt").read_text()
    assert "Against bob: 1 won, 0 drawn, 1 lost" in report and "Failures: 2" in report
    assert 'agent.py", line 7' in report and "ZeroDivisionError" in report
    other = Path("out/bob.txt").read_text()
    assert "Failures: none" in other and "ZeroDivisionError" not in other
    replay = next(line for line in other.splitlines() if line.endswith("'7 3'"))
    assert "Player 1 wins" in games(shlex.join(shlex.split(replay)[2:]))


def test_those_that_cannot_load_are_reported_and_left_out():
    submit("sound")
    submit("hangs", agent="import time\nwhile True: time.sleep(1)")
    submit("prompts", agent="input('Name?')")
    submit("typo", agent="class Agent\n")
    submit("raises", agent=AGENT.replace("pass", "input()"))
    Path("class/empty").mkdir()
    Path("class/.git").mkdir()
    found, table = results("--load-seconds 1")
    assert list(table) == ["sound", "random"]
    reasons = {each["name"]: each["reason"] for each in found["left_out"]}
    assert list(reasons) == ["empty", "hangs", "prompts", "raises", "typo"]
    assert reasons["empty"] == "it has no agent.py" and "SyntaxError" in reasons["typo"]
    assert reasons["hangs"].startswith("it is still loading after 1 s")
    assert reasons["hangs"].endswith("agent.py, line 2)") and "EOFError" in reasons["raises"]
    assert reasons["prompts"].startswith("cannot load agent.py: EOFError")
    assert reasons["hangs"] in Path("out/hangs.txt").read_text()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux limits memory")
def test_too_much_memory_loses_one_game_and_an_edited_report_is_kept():
    submit("greedy", "9 if state else len(bytes(2**30))")
    assert results("--memory 600")[1]["greedy"][::3] == [2, 1]
    assert "MemoryError" in Path("out/greedy.txt").read_text()
    Path("out/greedy.txt").write_text("Marked: 6 of 10")
    output = games(MATCH, status=1)
    assert "no sandbox" in output and "greedy.txt is not replaced without --force" in output


def test_a_folder_without_submissions_is_named():
    Path("class/notes").mkdir(parents=True)
    assert "no subfolder of class has an agent.py" in games(MATCH, status=1)
    assert "there is no folder clas/" in games("match tictactoe clas/", status=1)
