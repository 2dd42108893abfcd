"""Hidden information: phantom tic-tac-toe and information-set tree search."""

from random import Random

import pytest

from plywise.engine.games.catalogue import load_game
from plywise.engine.strategies.algorithms.ismcts import InformationSetSearch
from plywise.engine.strategies.catalogue import make_strategy
from plywise.engine.strategies.matches import mean_score, state_after

from support.games import games
from support.terminal import terminal

# X has a1 and a2 in each. Only in some does a3 win, and O's threats differ too.
LOOKALIKES = ["a1 b2 a2 c2", "a1 a3 a2 b3", "a1 b1 a2 c1", "a1 c3 a2 c2"]


class Peeker:
    seen = None

    def __init__(self, game, rng):
        self.game = game

    def choose(self, state):
        Peeker.seen = state
        return self.game.actions(state)[0]


@pytest.mark.parametrize(
    "make",
    [
        lambda game, rng: InformationSetSearch(game, rng, iterations=20),
        lambda game, rng: make_strategy(game, "flat,simulations=3", rng),
        lambda game, rng: make_strategy(game, "expectiminimax,depth=2", rng),
    ],
    ids=["ismcts, unguarded", "flat", "expectiminimax"],
)
def test_a_choice_does_not_depend_on_what_is_hidden(make):
    game = load_game("phantom")
    states = [state_after(game, moves) for moves in LOOKALIKES]
    assert len({game.observe(state, 0) for state in states}) == 1 < len(set(states))
    for seed in range(8):
        assert len({make(game, Random(seed)).choose(state) for state in states}) == 1


def test_the_same_test_catches_a_strategy_that_sees():
    game = load_game("phantom")
    seeing = make_strategy(game, "expectiminimax,depth=2", Random(1)).strategy
    assert len({seeing.choose(state_after(game, moves)) for moves in LOOKALIKES}) > 1


def test_a_users_agent_is_never_handed_the_real_state(monkeypatch):
    monkeypatch.setattr("plywise.engine.strategies.authors.agents.find_named", lambda _: Peeker)
    game, seen = load_game("phantom"), set()
    for moves in LOOKALIKES:
        make_strategy(game, "mine.py:Peeker", Random(1)).choose(state_after(game, moves))
        seen.add(Peeker.seen)
    assert len(seen) == 1


def test_information_set_search_beats_random_play():
    game = load_game("phantom")
    first, other = (make_strategy(game, s, Random(1)) for s in ("ismcts,iterations=50", "random"))
    assert mean_score(game, first, other, 30, 0) > 0.6


def test_the_terminal_shows_a_person_only_what_they_know():
    output = games("play phantom human random --moves 'a1 b2'", "b2\nquit\n")
    assert "O plays" not in output
    assert " 2  . . .\n 1  X . .\n    a b c\nHidden marks: 1" in output
    assert " 2  . O .\n 1  X . .\n    a b c\nHidden marks: 0" in output


def test_two_people_are_not_told_each_others_moves():
    output = games("play phantom human human", "a1\nb2\nquit\n")
    assert "plays" not in output
    assert output.count("Hidden marks: 1") == 2


def test_the_screen_is_wiped_between_two_people():
    with terminal("games", "play", "phantom", "human", "human") as screen:
        screen.expect("X, your move")
        screen.send("a1\r")
        screen.expect("O, press Enter")
        assert "a1" not in screen.text and "Hidden marks" not in screen.text
        screen.send("\r")
        screen.expect("Hidden marks: 1", "O, your move")


@pytest.mark.parametrize(
    "command",
    [
        "solve phantom",
        "compare phantom",
        "learn phantom table",
        "match phantom perfect",
        "match phantom ugi:x",
    ],
)
def test_what_would_see_the_secrets_is_refused(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (line,) = games(command, status=1).splitlines()
    assert "secrets" in line or "hidden" in line
