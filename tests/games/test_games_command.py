"""`plywise games`, as a user runs it."""

import json
import re
from pathlib import Path

import pytest

from plywise.engine.games.catalogue import GAMES
from plywise.engine.strategies.catalogue import STRATEGIES

from support.games import games, run_games

DOCS = Path(__file__).parents[2] / "docs"
MANUAL = (DOCS / "strategies.md").read_text(encoding="utf-8")


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def walk(title, **fewer):
    """Save the files of one of the manual's walks, and run its commands with less to do."""
    page = (DOCS / "games.md").read_text(encoding="utf-8")
    section = page.split(f"\n## {title}\n")[1].split("\n## ")[0]
    for name, code in re.findall(r"as `(\w+\.py)`:\n\n```python\n(.*?)```", section, re.DOTALL):
        Path(name).write_text(code)
    for command in re.findall("^plywise games (.*)", section, re.MULTILINE):
        for option, value in fewer.items():
            command = re.sub(rf"--{option} \S+", f"--{option} {value}", command)
        yield games(command)


def test_the_walk_that_writes_an_agent():
    played, duel, league = walk("Write an agent", games="2 --concurrency 1", st="0.01 --margin 60")
    assert "your move" in played
    assert "LOS" in duel and "Rating" in league and "Forfeits" not in duel + league


def test_the_walk_that_adds_a_game():
    checked, solved, match = walk("Add a game", games=1)
    assert checked.startswith("No broken contracts")
    assert "Player 1 wins" in solved
    assert "Best: c3\n" in solved  # the one move that leaves 1 xor 3 xor 2, which is 0
    assert re.search(r"perfect +1 +1 +0 +0", match)
    assert "Player 2 wins" in games("solve nim:Nim,heaps=4")


def test_the_walk_that_learns_an_evaluation():
    curve, match = walk("Learn an evaluation", episodes=20, games="2 --concurrency 1", st=0.002)
    assert len(re.findall(r"^ +\d+ +\d+%", curve, re.MULTILINE)) == 11
    assert re.search(r"learned=connect4.eval +2 ", match)


def test_list_names_everything_that_the_manual_describes():
    listing = games("list")
    for name in (*GAMES, *STRATEGIES):
        assert f"  {name} " in listing
        assert f"| `{name}` |" in MANUAL


def test_people_can_play_each_other_and_mistype():
    output = games("play tictactoe human human", "a1\r\n?\n\x1b[2Ja1\nB1\na2\nb2\n a3 \n")
    assert "Legal moves: a3 b3 c3 a2 b2 c2 b1 c1" in output
    assert "is not a legal move" in output
    assert "\x1b" not in output
    assert output.endswith(" 3  X . .\n 2  X O .\n 1  X O .\n    a b c\n\nGame over: X wins.\n")


def test_a_move_that_is_named_like_a_command_is_played():
    Path("mine.py").write_text(
        "from plywise.engine.strategies.game import Game\n"
        "class Mine(Game):\n"
        "    def initial_state(self): return ()\n"
        "    def to_move(self, state): return len(state) % 2\n"
        "    def actions(self, state): return ['hint', 'q']\n"
        "    def result(self, state, action): return (*state, action)\n"
        "    def is_terminal(self, state): return len(state) == 2\n"
        "    def utilities(self, state): return (0, 0)\n"
    )
    output = games("play mine.py:Mine human human", "q\nhint\n")
    assert re.findall(r"plays (\w+)", output) == ["q", "hint"]


@pytest.mark.parametrize("typed", ["", "quit\n"])
def test_a_player_can_leave(typed):
    assert "Game over" not in games("play tree", typed)


def test_a_seeded_match_repeats_and_takes_the_seats_in_turn():
    command = "match connect4 mcts,iterations=20 --games 3 --seed 5"
    assert run_games(command).stdout == run_games(command).stdout
    output = games("match tree,branching=1,depth=1 random random --games 4")
    assert len(re.findall(r"random[ (2)]* 4 +2 +0 +2 +50.0%", output)) == 2
    assert "earlier one move for move: 2" in output


def test_solve_gives_the_distance_and_the_move():
    assert "X wins in 3 plies.\nBest: 3" in games("solve connect4 --moves 4455")
    assert "Game over: X wins" in games("solve connect4 --moves 1212121")


def test_learning_goes_on_from_its_file():
    games("learn einstein dice --method classes --episodes 5")
    assert "after 10 episodes" in games("learn einstein dice --method classes --episodes 5")
    assert "Game over" in games("play einstein expectiminimax,depth=1,classes=dice random")


@pytest.mark.parametrize(
    ("command", "complaint"),
    [
        ("match einstein minimax", "cannot handle chance.*expectiminimax"),
        ("play connect4-3p human alphabeta", "two players.*paranoid"),
        ("match go alphabeta", "needs an evaluation.*mcts"),
        ("match checkers perfect", "small enough.*alphabeta"),
        ("match tree mcts,playouts=heavy", "no playout policy.*light"),
        ("match chess mcts,rave=5", "rave=0"),
        ("solve go", "mcts can play it"),
        ("solve go --moves E5", "mcts can play it"),
        ("solve checkers", "--moves"),
        ("solve connect4 --moves 4 --seconds 0.001", "not solved"),
        ("match tree nowhere.py:Agent", "cannot load nowhere.py"),
        ("match tree mine.py", "as in mine.py:Class"),
        ("play mine.py", "as in mine.py:Class"),
        ("match tree json:JSONDecoder", "needs a method choose"),
        ("match tree random random random --sprt 0 5", "two entrants"),
        ("match tree random --sprt 5 0", "ELO0 below ELO1"),
        ("learn tree file --method td", "no inputs or features"),
        ("learn morris table", "--method td or --method classes"),
        ("learn tictactoe table --discount 2", "discount must be"),
        ("compare einstein", "no chance"),
        ("compare morris", "--depth 4 would work"),
        ("play poker", "no game 'poker'"),
        ("play nowhere:Game", "cannot load nowhere"),
        ("play json:JSONDecoder", "no subclass of Game"),
        ("play plywise.engine.strategies.game:Game", "still needs these methods: actions"),
        ("play go,size=20", "size must be from 2 to 19"),
        ("play go,komi=nan", "komi must be a number"),
        ("play chess,fen=8/8/8/8/8/8/8/8", "king"),
        ("play tictactoe --moves 'a1 a1'", "'a1' is not a legal move"),
        ("match tictactoe mcts,depth=3", "no setting 'depth'; its settings are iterations"),
        ("match tictactoe mcts,200", "not SETTING=VALUE"),
        ("match tictactoe qlearning", "needs table="),
        ("match tictactoe qlearning,table=missing", "cannot read missing"),
    ],
)
def test_what_makes_no_sense_is_refused_in_one_line(command, complaint):
    (line,) = games(command, status=1).splitlines()
    assert re.search(complaint, line)
    assert not list(Path().iterdir())


def test_undo_hint_and_save():
    typed = "undo\na1\nb1\na2\nc1\nundo\nsave my game\nquit\n"
    output = games("play tictactoe human human", typed)
    assert "no move to take back" in output
    assert json.loads(Path("my game").read_text())["moves"] == ["a1", "b1"]
    output = games("play tictactoe human human --load 'my game'", "a2\nb2\nhint\nsave\n")
    assert "Hint: a3" in output
    assert "Game over: X wins" in games("play tictactoe perfect --load tictactoe.game")


def test_a_save_replaces_only_an_earlier_state_of_its_own_game():
    games("play tictactoe human human", "a1\nb1\nsave\n")
    assert "holds another game" in games("play tictactoe human human", "b2\nsave\n")
    assert json.loads(Path("tictactoe.game").read_text())["moves"] == ["a1", "b1"]
    games("play tictactoe human human --load tictactoe.game", "undo\nc3\nsave\n")
    assert json.loads(Path("tictactoe.game").read_text())["moves"] == ["c3"]


def test_saving_replaces_no_other_file_and_loading_names_a_wrong_one():
    Path("notes").write_text("mine")
    assert "Not saved: notes is not a saved game" in games("play tree", "save notes\nsave\n")
    assert Path("notes").read_text() == "mine"
    assert "is a game of 'RandomTree" in games("play tictactoe --load tree.game", status=1)
