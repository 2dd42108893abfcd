"""Programs that speak GTP in `plywise games match`, and the games as SGF."""

import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from support import installed_program
from support.games import games

# It shares no code with Plywise, and answers each genmove with the next of its arguments.
SCRIPTED = """
import sys
moves = iter(sys.argv[1:])
for line in sys.stdin:
    open("heard", "a").write(line)
    word = line.split()[0]
    known = "undo\\nkgs-genmove_cleanup\\ntime_settings" if word == "list_commands" else ""
    answer = next(moves) if "genmove" in word else known
    print("? no idea" if answer == "refuse" else f"= {answer}", end="\\n\\n", flush=True)
    if word == "quit": break
"""


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("s].py").write_text(SCRIPTED)


def scripted(moves):
    return shlex.quote(f'gtp:"{sys.executable}" s].py {moves}')


def recorded():
    return [json.loads(line) for line in Path("record").read_text().splitlines()[1:]]


def test_a_program_hears_the_game_cleans_up_and_may_resign():
    match = (
        f"match go,size=5,komi=0.5 {scripted('pass b1 resign')} random --games 1 --record record"
    )
    assert "No crashes" in games(f"{match} --st 0.2 --margin 60 --seed 1")
    [game] = recorded()
    assert (game["moves"][0], game["utilities"], game["forfeit"]) == ("B1", [-1, 1], None)
    assert Path("heard").read_text().splitlines() == [
        *("list_commands", "boardsize 5", "clear_board", "komi 0.5", "time_settings 0 1 1"),
        *("genmove black", "undo", "kgs-genmove_cleanup black", f"play white {game['moves'][1]}"),
        *("genmove black", "quit"),
    ]
    sgf = Path("record.sgf").read_text()
    assert "RE[W+R]" in sgf and ";B[be]" in sgf and "s\\].py" in sgf


@pytest.mark.parametrize(("move", "fault"), [("Z9", "illegal move"), ("refuse", "crash")])
def test_a_faulty_program_forfeits(move, fault):
    games(f"match go,size=5 {scripted(move)} random --games 1 --record record --sgf my.sgf")
    assert recorded()[0]["forfeit"]["fault"] == fault and "RE[W+F]" in Path("my.sgf").read_text()


def test_what_does_not_fit_is_refused_and_other_games_are_kept():
    assert "GTP is for go" in games(f"match tictactoe {scripted('')}", status=1)
    assert "--sgf is for go" in games("match tictactoe random --sgf a.sgf", status=1)
    assert "cannot find the engine" in games("match go gtp:no-such-program", status=1)
    Path("my.sgf").write_text("(;GM[1])")
    assert "without --force" in games("match go,size=3 random --sgf my.sgf", status=1)
    match = "match go,size=3 random --record record --sgf my.sgf --concurrency 1"
    games(f"{match} --games 2 --force")
    games(f"{match} --games 3")
    assert re.findall(r"GN\[(\d)]", Path("my.sgf").read_text()) == ["1", "2", "3"]


def test_gnu_go_wins_on_the_board_and_reads_the_same_game():
    gnugo = installed_program("gnugo")
    entrant = shlex.quote(f"gtp:{gnugo} --mode gtp --level 0 --never-resign --positional-superko")
    games(f"match go,size=6,komi=0.5 {entrant} random --games 1 --seed 1 --record record")
    [game], sgf = recorded(), Path("record.sgf").read_text()
    assert game["utilities"] == [1, -1] and game["moves"][-2:] == ["pass", "pass"]
    command = [gnugo, "--mode", "gtp", "--chinese-rules"]
    script = "loadsgf record.sgf\nfinal_score\nmove_history\n"
    replies = subprocess.run(command, input=script, capture_output=True, text=True).stdout
    _, score, history = (each.strip("= ") for each in replies.strip().split("\n\n"))
    assert f"RE[{score}]" in sgf
    assert history.lower().split()[::-2] == [move.lower() for move in game["moves"]]
