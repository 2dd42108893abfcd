"""Users' games: the check, and what beginners' mistakes look like wherever they surface."""

# ruff: noqa: E501

import re
from pathlib import Path

import pytest

from support import run_plywise
from support.games import games

COUNTING = """
from plywise.engine.strategies.game import CHANCE, Game

class Sound(Game):
    def initial_state(self): return (0, 0)
    def to_move(self, state): return state[1]
    def actions(self, state): return [1, 2]
    def result(self, state, action): return (state[0] + action, 1 - state[1])
    def is_terminal(self, state): return state[0] >= 7
    def utilities(self, state): return self.won_by(1 - state[1])

class Box:
    def __init__(self): self.items = [0, 0]
    def __getitem__(self, index): return self.items[index]
    def __eq__(self, other): return self.items == other.items
    def __hash__(self): return 1

class Mine(Sound):
"""
FATAL = {
    "a state must be hashable.*use tuples.*in the initial state": "def initial_state(self): return [0, 0]",
    "result must not change the state": "def initial_state(self): return Box()\n"
    "def result(self, state, action): state.items = super().result(state, action); return state",
    r"hashable.*array\(\[0, 0\]\)": "def initial_state(self): import numpy; return numpy.array([0, 0])",
    "players must be how many": "players = ['X', 'O']",
    "player_names must name all 2": "player_names = ['First']",
    "has_secrets must have observe and imagine": "has_secrets = True",
    "result must return the new state": "def result(self, state, action): pass",
    "not terminal must have actions.*after the moves [12] [12]$": "def actions(self, state): return [] if state[0] == 3 and not state[1] else [1, 2]",
    "actions must give a list.*generator": "def actions(self, state): yield 1",
    "an action must be hashable": "def actions(self, state): return [[1]]",
    "to_move must give 0 to 1.*gives 2, after the moves [12]$": "def to_move(self, state): return state[1] + 1",
    "sum to 1, but they sum to 0.9": "has_chance = True\n"
    "def to_move(self, state): return CHANCE if state[1] else 0\n"
    "def probabilities(self, state): return [0.5, 0.4]",
    "utilities must give 2 numbers, but it gives 1,": "def utilities(self, state): return 1",
    r"is_terminal must not fail.*ZeroDivisionError.*mine.py, line \d+": "def is_terminal(self, state): return 1 / (2 - state[0]) < 0",
}  # fmt: skip
TOLERATED = {
    "parses back.*two are called 'go'": "def action_name(self, state, action): return 'go'",
    "parses back.*one is 'add 1'": "def action_name(self, state, action): return f'add {action}'",
    r"parses back.*gives '(\d)', not \1": "def parse_action(self, state, text): return text",
    r"evaluate must stay.*\(2, -2\), after the moves 2$": "def evaluate(self, state): return (2, -2) if state == (2, 1) else (0, 0)",
    "utilities must sum to 0": "def utilities(self, state): return (1, 0)",
    "render must return text, but it gives None": "def render(self, state): pass",
    "kept in the state, not in the game": "turn = 0\n"
    "def to_move(self, state): return self.turn\n"
    "def result(self, state, action): self.turn ^= 1; return super().result(state, action)",
    "must set has_chance": "def to_move(self, state): return CHANCE if state[1] else 0",
    "must not share a key.*taken for another, after the moves": "class Total(tuple): __hash__, __eq__ = lambda s: s[0], lambda s, other: s[0] == other[0]\n"
    "def result(self, state, action): return self.Total(super().result(state, action))",
    "promising_actions must choose among": "def promising_actions(self, state): return [3]",
}  # fmt: skip


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.dont_write_bytecode", True)


def write_game(methods):
    Path("mine.py").write_text(COUNTING + "".join(f"    {m}\n" for m in methods.splitlines()))


def test_a_sound_game_passes():
    write_game("pass")
    assert games("check mine.py:Mine").startswith("No broken contracts in 200 games")


@pytest.mark.parametrize(("complaint", "methods"), (FATAL | TOLERATED).items())
def test_the_check_names_a_broken_contract_with_the_moves_that_show_it(complaint, methods):
    write_game(methods)
    first_line = games("check mine.py:Mine --games 30 --seed 1", status=1).splitlines()[0]
    assert re.search(f"^Broken: .*{complaint}", first_line)


@pytest.mark.parametrize("command", ["play", "solve", "compare", "match", "learn"])
def test_every_command_names_the_mistakes_that_nothing_can_play_with(command):
    for complaint, methods in FATAL.items():
        write_game(methods)
        rest = {"match": "mcts", "learn": "table"}.get(command, "")
        (line,) = games(f"{command} mine.py:Mine {rest}", status=1).splitlines()
        assert re.search(complaint, line)


def test_ugi_names_them_too():
    write_game("def initial_state(self): return [0, 0]")
    (line,) = run_plywise("ugi", "mine.py:Mine", stdin="go\n").stderr.splitlines()
    assert "a state must be hashable" in line


def test_a_game_that_never_ends_is_named_briefly():
    write_game("def is_terminal(self, state): return False")
    line, _ = games("check mine.py:Mine --games 1", status=1).splitlines()
    assert "a game must end" in line and len(line) < 200


def test_inputs_that_are_not_finite_spoil_no_weights():
    write_game("def inputs(self, state, player): return [1e999 if state[0] == 1 else 1]")
    assert "must be finite" in games("learn mine.py:Mine file --method td --depth 1", status=1)
    write_game("def inputs(self, state, player): return [1]")
    games("learn mine.py:Mine file --method td --episodes 1 --force")  # past the stopped run


def test_a_lesser_mistake_is_a_warning():
    write_game("def utilities(self, state): return (1, 0)")
    output = games("match mine.py:Mine random --games 2")
    assert "Warning: with two players, utilities must sum to 0" in output and "Games" in output


@pytest.mark.parametrize(
    ("mistake", "complaint"),
    [
        ("[]", "not terminal must have actions"),
        ("[][0]", r"IndexError.*mine.py, line"),
        ("[[1]]", "must be hashable"),
    ],
)
def test_a_mistake_that_only_a_search_meets_is_named_too(monkeypatch, mistake, complaint):
    monkeypatch.setattr("plywise.cli.games.shared.BRIEF_CHECK", (0, 0))
    write_game(f"def actions(self, state): return {mistake} if state[0] in (5, 6) else [1, 2]")
    *_, line = games("play mine.py:Mine mcts mcts --moves 2,2", status=1).splitlines()
    assert re.search(complaint, line)


def test_a_search_blames_the_method_that_gave_no_action():
    write_game("def promising_actions(self, state): return []")
    *_, line = games("play mine.py:Mine mcts mcts", status=1).splitlines()
    assert "promising_actions must give an action" in line


def test_a_setting_without_its_star_is_explained():
    write_game("def __init__(self, goal=7): pass")
    assert "put * before it in __init__" in games("check mine.py:Mine,goal=9", status=1)


def test_features_in_a_list_can_be_weighed():
    write_game("def features(self, state): return [state[0] % 3, 1]")
    assert "7 weights" in games("learn mine.py:Mine file --method td --episodes 1")


def test_alpha_beta_says_when_there_is_no_evaluation():
    write_game("pass")
    assert "no evaluate method, so alphabeta" in games("match mine.py:Mine alphabeta --games 1")
    assert "evaluate" not in games("match mine.py:Mine mcts,iterations=9 --games 1")


def test_a_game_in_python_learns_an_evaluation_from_its_features():
    write_game("def features(self, state): return tuple(state[0] % 3 == n for n in range(3))")
    output = games("learn mine.py:Mine file --method td --episodes 600 --depth 1 --seed 1")
    scores = [int(score) for score in re.findall(r"(\d+)% #", output)]
    assert len(scores) == 11 and "against random play" in output
    search = "alphabeta,depth=1,learned=file"
    for moves, best in ("", "1"), ("--moves 2", "2"):  # to 1 more than a multiple of 3
        played = games(f"play mine.py:Mine {search} {search} {moves}")
        assert re.search(r"plays (\d)", played)[1] == best
