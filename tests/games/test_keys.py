"""Different states have different keys, and the check names a game in which they do not."""

from itertools import combinations
from random import Random

import pytest

from plywise.engine.games.catalogue import GAMES, game_class, load_game
from plywise.engine.games.rules import go
from plywise.engine.games.rules.common import mixed
from plywise.engine.strategies.authors.checking import ContractChecker
from plywise.engine.strategies.compiled import CompiledGame
from plywise.engine.strategies.matches import opening, reached

# Tic-tac-toe's state is text. Its key is part of the phantom game's.
COMPILED = [n for n in GAMES if issubclass(game_class(n), CompiledGame) and n != "tictactoe"]


def flipped(value, path):
    """A state with the lowest bit of one of its numbers changed."""
    if not path:
        return value ^ 1
    items = [flipped(item, path[1:]) if at == path[0] else item for at, item in enumerate(value)]
    return getattr(value, "_make", tuple)(items)


def paths_to_numbers(value):
    if isinstance(value, tuple):
        return [(at, *path) for at, item in enumerate(value) for path in paths_to_numbers(item)]
    return [()] if isinstance(value, int) else []


@pytest.mark.parametrize("name", COMPILED)
def test_no_two_fields_of_a_state_cancel_in_its_key(name):
    game = load_game(name)

    def key_of(state):
        return game.rules.key_of(game.board_of(state))

    state = reached(game, opening(game, 2, Random(1)))
    key = key_of(state)
    paths = [(1,), (2,)] if name == "einstein" else paths_to_numbers(state)  # no stone may leave
    fields = [path for path in paths if key_of(flipped(state, path)) != key]
    assert len(fields) > 1
    for first, second in combinations(fields, 2):
        # Connect Four adds a player's discs to all discs, which no real position lets cancel.
        if not (name.startswith("connect4") and second == (1,)):
            assert key_of(flipped(flipped(state, first), second)) != key, (first, second)


def test_the_check_catches_a_key_in_which_the_player_and_the_passes_cancel(monkeypatch):
    def cancelling(goban):
        key = mixed(mixed(goban.player, goban.passes), goban.board_hash)
        for move in range(goban.moves_played):
            key = mixed(key, goban.earlier[move])
        return key

    game = load_game("go,size=3")
    cached = game.cached

    def with_that_key(state):
        found = cached(state)
        found.summary.key = key_of(found.board)
        return found

    monkeypatch.setattr(game, "cached", with_that_key)
    for key_of, count in (go.key_of, 0), (cancelling, 1):  # noqa: B007 - read by with_that_key
        checker = ContractChecker(game, Random(1))
        list(checker.run(10))
        assert len(checker.violations) == count
    assert "must not share a key" in str(checker.violations[0])
    assert checker.violations[0].moves[-1] == "pass"
