"""`plywise games match` and `plywise ugi`: agents, other programs, forfeits and the record."""

import json
import re
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plywise.engine.errors import FileError
from plywise.engine.files.outputs import locked
from plywise.protocols.arena.any_game.builds import build_of, files_of, first_change
from plywise.protocols.arena.any_game.journal import AnyGameJournal
from plywise.protocols.arena.any_game.settings import AnyGameMatch
from plywise.protocols.arena.standings import Standings
from plywise.protocols.arena.statistics import estimate

from support import PLYWISE, run_plywise
from support.games import games, run_games

TREE = "tree,branching=3,depth=4"
UNRULY = """
import pathlib, time

class Unruly:
    def __init__(self, game, rng):
        self.game = game

    def choose(self, state):
        print("bestmove chatter")
        deeds = pathlib.Path("deeds")
        deed, *rest = deeds.read_text().split() or ["0"]
        deeds.write_text(" ".join(rest))
        return eval(deed)
"""
# It shares no code with Plywise.
FIRST_MOVER = """
import sys
for line in sys.stdin:
    print({"ugi": "ugiok", "isready": "readyok", "go": "info depth 1\\nbestmove 0"}.get(line.split()[0], ""), flush=True)
    open("heard", "a").write(line)
    if line == "quit\\n": break
"""  # noqa: E501


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def recorded(path="record"):
    return [json.loads(line) for line in Path(path).read_text().splitlines()[1:]]


def test_an_agent_forfeits_just_the_games_in_which_it_fails():
    Path("mine.py").write_text(UNRULY)
    Path("deeds").write_text("7 1/0")
    output = games(f"match {TREE} mine.py:Unruly random --games 3 --record record --concurrency 1")
    illegal, crash, sound = (game["forfeit"] for game in recorded())
    assert (illegal["fault"], crash["fault"], sound) == ("illegal move", "crash", None)
    assert "illegal(7)" in illegal["deed"] and recorded()[0]["utilities"] == [-1, 1]
    assert "not one of game.actions(state): [0, 1, 2]" in illegal["traceback"]
    assert 'mine.py", line' in crash["traceback"] and "ZeroDivisionError" in crash["traceback"]
    assert crash["position"] == f"root > {recorded()[1]['moves'][0]}"
    assert "ZeroDivisionError" in output and "1 illegal move, 1 crash" in output


def test_an_agent_that_overruns_is_stopped():
    Path("mine.py").write_text(UNRULY)
    Path("deeds").write_text("time.sleep(1e6)")
    games(f"match {TREE} mine.py:Unruly --games 1 --st 0.01 --margin 1 --record record")
    forfeit = recorded()[0]["forfeit"]
    assert forfeit["fault"] == "time loss" and "return eval(deed)" in forfeit["traceback"]


def test_another_program_plays_over_ugi():
    Path("first.py").write_text(FIRST_MOVER)
    entrant = shlex.quote(f'ugi:"{sys.executable}" first.py')
    games(f"match {TREE} random {entrant} --games 1 --st 0.25 --margin 60 --record record")
    moves = recorded()[0]["moves"]
    assert moves[1::2] == ["0", "0"]
    asked = [f"position startpos moves {' '.join(moves[:n])}\ngo movetime 250\n" for n in (1, 3)]
    assert Path("heard").read_text() == f"ugi\nuginewgame\nisready\n{''.join(asked)}quit\n"


def test_our_side_of_ugi():
    script = """ugi
        isready
        position startpos moves 4 4 5 5
        query p1turn
        go depth 3
        position startpos moves 4 4 5 5 3 2 6
        query gameover
        query result
        go movetime 10
        position startpos moves 9
        query gameover
        go nodes nonsense
        dance
        position startpos moves 1
        query p1turn
        query result
        go infinite
        stop
        go p1time 1 p2time 60 p1inc 0 p2inc 0
    """
    lines = run_plywise("ugi", "connect4", stdin=script).stdout.splitlines()
    said = [re.sub("^(id|option|info) .*", r"\1", line) for line in lines]
    assert re.fullmatch(
        "id,id,option,ugiok,readyok,response true,bestmove [36],response true,response p1win,"
        r"info,bestmove \(none\),info,info,response none,info,bestmove \(none\),"
        "info,response false,response none,bestmove [1-7],bestmove [1-7]",
        ",".join(said),
    )


def test_flat_monte_carlo_answers_a_host_that_gives_only_a_depth():
    said = run_plywise("ugi", TREE, "flat,seconds=0.01", stdin="go depth 2\n").stdout
    assert said.splitlines()[-1].startswith("bestmove")


def test_all_play_all_from_both_sides_and_get_a_rating_list():
    entrants = "random minimax,depth=1 random minimax,depth=3"
    output = run_games(f"match {TREE} {entrants} --games 10 --record record --seed 1").stdout
    seatings = [tuple(game["seats"]) for game in recorded()]
    assert {seatings.count((a, b)) for a in range(4) for b in range(4) if a != b} == {5}
    assert "Rating" in output and "random (2)" in output and len(seatings) == 60
    ratings = [float(each) for each in re.findall(r" ([-+]?[\d.]+) ± [\d.]+ +30 ", output, re.M)]
    assert len(ratings) == 4 and ratings == sorted(ratings, reverse=True)
    assert "Crosstable" in output and "Player 1's advantage" in output


def test_a_duel_is_judged_by_its_pairs_of_games():
    output = games(
        f"match {TREE} mcts,iterations=4 random --games 40 --random-plies 2 --record kept --seed 1"
    )
    played, pairs = sorted(recorded("kept"), key=lambda game: game["number"]), [0] * 5
    for first, second in zip(played[::2], played[1::2], strict=True):
        assert first["moves"][:2] == second["moves"][:2]
        pairs[2 * (first["utilities"][0] > 0) + 2 * (second["utilities"][1] > 0)] += 1
    (row,) = [line for line in output.splitlines() if line.startswith("mcts")]
    assert row.endswith(" ".join(map(str, pairs))) and estimate(pairs).elo_text in row


def test_a_sequential_test_stops_at_its_verdict_and_stays_stopped():
    command = f"match {TREE} minimax,depth=4 random --sprt 0 100 --concurrency 1 --record record"
    assert "H1 accepted" in games(f"{command} --seed 1")
    count = len(recorded())
    assert "H1 accepted" in games(f"{command} --resume") and len(recorded()) == count < 200


def test_workers_play_the_same_games(monkeypatch):
    command = f"match {TREE} mcts,iterations=5 random --games 6 --seed 1 --record"
    games(f"{command} alone --concurrency 1")
    monkeypatch.setattr("plywise.cli.support.workers.SECONDS_ALONE", 0)
    games(f"{command} shared --concurrency 2")
    assert sorted(recorded("shared"), key=lambda game: game["number"]) == recorded("alone")


def test_a_resumed_match_is_the_match_that_would_have_been():
    command = f"match {TREE} random random --record"
    whole = run_games(f"{command} whole --games 8 --seed 3").stdout
    header, *lines = Path("whole").read_text().splitlines(keepends=True)
    Path("record").write_text("".join([header, lines[2], lines[0], lines[0], lines[1][:20], "\0"]))
    assert run_games(f"{command} record --games 8").stdout == whole
    assert {game["number"] for game in recorded()} == set(range(8))
    games(f"match {TREE} random minimax,depth=2 --games 2 --seed 9")
    assert "seed 9\nResuming after 2 games" in games(
        f"match {TREE} random minimax,depth=2 --games 4 --resume"
    )


def test_a_repeated_command_goes_on_only_if_it_was_stopped(tmp_path, monkeypatch):
    monkeypatch.setenv("PLYWISE_DATA_DIR", str(tmp_path / "data"))
    command = f"match {TREE} random random --games 4"
    games(command)
    (path,) = (tmp_path / "data").rglob("*.jsonl")
    whole = path.read_bytes()
    path.write_bytes(whole[:-30] + bytes(30))
    assert "Resuming after 3 games" in games(command) and path.read_bytes() == whole
    assert "Resuming" not in games(command) and path.read_bytes() == whole


def test_an_agent_that_has_changed_is_not_merged_with_its_former_self():
    Path("mine.py").write_text(UNRULY)
    Path("deeds").write_text("7")
    command = f"match {TREE} mine.py:Unruly random --games 1 --record record"
    games(command)
    Path("mine.py").write_text(Path("mine.py").read_text() + "# improved")
    assert "mine.py has changed since the games of mine.py:Unruly" in games(command, status=1)
    assert "Resuming after 1" in games(f"{command} --mix-builds")


@pytest.mark.parametrize("entrant", ["bots/mine.py:Unruly", "bots.mine:Unruly"])
def test_the_modules_that_an_agent_imports_are_part_of_it(entrant):
    Path("bots/tools").mkdir(parents=True)
    sources = {
        "mine.py": f"import helper{UNRULY}",
        "helper.py": "def later():\n    from tools import first",
        "tools/first.py": "from . import second",
        "tools/second.py": "import helper",
        "unused.py": "",
    }
    for name, text in sources.items():
        Path("bots", name).write_text(text)
    files = {path.relative_to("bots").as_posix() for path in files_of(TREE, entrant)}
    assert files == sources.keys() - {"unused.py"}
    before = build_of(entrant)
    Path("bots/tools/second.py").write_text("import helper  # improved")
    assert first_change(before, build_of(entrant)) == "second.py"


def report_of(command):
    return json.loads(run_games(f"match {command} --json --concurrency 1 --seed 1").stdout)


def test_a_swiss_tournament_gains_rounds_and_repeats_no_pairing():
    command = f"{TREE} {'random ' * 4} minimax,depth=4 --record record --swiss"
    report_of(f"{command} 2")
    before, report = recorded(), report_of(f"{command} 3")
    assert recorded()[:8] == before and report["complete"]
    assert len({frozenset(game["seats"]) for game in recorded()}) == len(report["pairings"]) == 6
    assert sum(each["points"] for each in report["engines"]) == 12 + 3 * 2


def test_a_gauntlet_at_a_game_for_three_has_scores_but_no_elo():
    report = report_of(f"connect4-3p {'random ' * 4} --gauntlet --games 3")
    assert [each["games"] for each in report["engines"]] == [9, 6, 6, 6]
    assert all(each["elo"] is None and each["score"] is not None for each in report["engines"])
    assert "needs a game for two" in games("match connect4-3p random --swiss 1", status=1)


def test_a_first_version_record_with_a_gap_gains_just_its_missing_games():
    header = {"kind": "plywise games match", "version": 1, "game": TREE, "entrants": ["random"] * 3}
    header |= {"random_plies": 0, "seconds": None, "seed": 1}
    old = [
        {"number": number, "seats": seats, "moves": [], "utilities": [0, 0], "forfeit": None}
        for number, seats in {0: [0, 1], 1: [0, 2], 3: [1, 0], 5: [2, 1], 7: [0, 2]}.items()
    ]
    Path("record").write_text("".join(json.dumps(line) + "\n" for line in (header, *old)))
    report = report_of(f"{TREE} random random random --games 3 --margin 2 --record record")
    assert [each["games"] for each in report["pairings"]] == [3, 3, 3]
    assert recorded()[:5] == old and sorted(game["number"] for game in recorded()) == [*range(9)]


def test_a_record_is_guarded():
    command = f"match {TREE} random --games 1 --record record"
    games(f"{command} --seed 1")
    before = Path("record").read_bytes()
    assert "Resuming after 1 games" in games(command)
    assert "margin was 0.5, and is 2" in games(f"{command} --margin 2", status=1)
    assert "seed was 1, and is 2" in games(f"{command} --resume --seed 2", status=1)
    assert "random_plies was 0" in games(f"{command} --resume --random-plies 1", status=1)
    with locked(Path("record")):
        assert "another" in games(f"{command} --resume", status=1)
    assert Path("record").read_bytes() == before
    Path("record").write_text("my notes")
    assert "Only --force" in games(command, status=1)
    assert Path("record").read_text() == "my notes"


@pytest.mark.skipif(sys.platform == "win32", reason="it has no SIGTERM to handle")
def test_a_terminated_match_shows_and_keeps_its_games():
    words = ["games", "match", TREE, "random", "--games", "1000000", "--record", "record"]
    child = subprocess.Popen(
        [*PLYWISE, *words, "--concurrency", "1"], stdout=subprocess.PIPE, text=True
    )
    while child.poll() is None and not (Path("record").exists() and len(recorded()) > 2):
        time.sleep(0.05)
    child.send_signal(signal.SIGTERM)
    shown = int(re.search(r"random +(\d+)", child.communicate()[0])[1])
    assert shown <= len(recorded()) <= shown + 1


JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-2, 3)
    | st.integers()
    | st.floats()
    | st.text(max_size=2),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.just("seat"), inner),
    max_leaves=4,
)


def test_a_record_with_wrong_contents_is_refused_or_harmless():
    games(f"match {TREE} random random --games 1 --record record --seed 1")
    sound, match = Path("record").read_text().splitlines(), AnyGameMatch(TREE, ["random"] * 2, 1)

    @settings(max_examples=80)
    @given(st.data())
    def attempt(data):
        lines = list(map(json.loads, sound))
        line = data.draw(st.sampled_from(lines))
        line[data.draw(st.sampled_from(list(line)))] = data.draw(JSON)
        Path("record").write_text("".join(json.dumps(each) + "\n" for each in lines))
        try:
            journal = AnyGameJournal.at(Path("record"), match, None, replace=False)
            (game,) = journal.begin(match, ["Plywise"] * 2, mix_builds=True)
        except FileError as error:
            assert "record" in str(error)
        else:
            (standings := Standings(match)).add(game)
            assert [each.games for each in standings.engines] == [1, 1]

    attempt()
