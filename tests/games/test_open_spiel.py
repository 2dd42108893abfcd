"""Random games, move for move beside OpenSpiel: the same choices, and the same ending."""

from itertools import pairwise
from random import Random

import pytest

from plywise.engine.games import checkers, einstein
from plywise.engine.games.catalogue import load_game
from plywise.engine.games.rules.einstein import HOMES

pyspiel = pytest.importorskip("pyspiel")

# OpenSpiel's first player sits at the bottom, so its board is ours turned round.
CHECKERS_SQUARES = {n: "hgfedcba"[x] + str(y + 1) for (y, x), n in checkers.SQUARE_AT.items()}


def whole_turns(theirs):
    """Their actions, with a player's consecutive ones joined: (actions, their names) each."""
    for action in theirs.legal_actions():
        name, after = theirs.action_to_string(action), theirs.child(action)
        if after.current_player() == theirs.current_player():
            yield from (((action, *more), (name, *names)) for more, names in whole_turns(after))
        else:
            yield (action,), (name,)


def checkers_names(game, state, move):
    return tuple(CHECKERS_SQUARES[start] + CHECKERS_SQUARES[end] for start, end in pairwise(move))


def morris_names(game, state, move):
    first = f"Point {move.end}" if move.start is None else f"Move {move.start} -> {move.end}"
    return (first,) if move.removed is None else (first, f"Point {move.removed}")


def go_names(game, state, move):
    name = game.action_name(state, move)
    return (f"{'BW'[state.player]} {name.upper() if name == 'pass' else name.lower()}",)


TRANSLATIONS = {
    "tictactoe": ("tic_tac_toe", lambda g, s, a: (f"{'xo'[g.to_move(s)]}({a // 3},{a % 3})",), 50),
    "connect4": ("connect_four", lambda g, s, a: (f"{'xo'[g.to_move(s)]}{a}",), 50),
    "checkers": ("checkers", checkers_names, 25),
    "morris": ("nine_mens_morris", morris_names, 15),
    "go": ("go(board_size=9,komi=7.5,max_game_length=1000)", go_names, 4),
    "chess": ("chess", lambda g, s, a: (g.action_name(s, a),), 1),
}


@pytest.mark.parametrize("name", TRANSLATIONS)
def test_random_games_agree(name):
    their_name, translate, games = TRANSLATIONS[name]
    game, rng, decided = load_game(name), Random(7), 0
    for _ in range(games):
        ours, theirs = game.initial_state(), pyspiel.load_game(their_name).new_initial_state()
        while not (game.is_terminal(ours) or theirs.is_terminal()):
            their_turns = {names: actions for actions, names in whole_turns(theirs)}
            our_turns = {translate(game, ours, action): action for action in game.actions(ours)}
            if name == "go":  # they allow a longer cycle, and then call the game off
                for extra in their_turns.keys() - our_turns.keys():
                    move = game.parse_action(ours._replace(earlier=()), extra[0][2:])
                    assert game.result(ours._replace(earlier=()), move).stones in ours.earlier[:-1]
                    del their_turns[extra]
            assert our_turns.keys() == their_turns.keys()
            choice = rng.choice(sorted(our_turns))
            ours = game.result(ours, our_turns[choice])
            for action in their_turns[choice]:
                theirs.apply_action(action)
        our_result = list(game.utilities(ours)) if game.is_terminal(ours) else [0, 0]
        their_result = theirs.returns()[::-1] if name == "chess" else theirs.returns()
        assert our_result == their_result
        # Only in these two do they have rules of their own for when a long game is drawn.
        assert name in ("checkers", "morris") or game.is_terminal(ours) == theirs.is_terminal()
        decided += any(our_result)
    assert decided or name == "chess"


def einstein_board(theirs):
    """Their black starts top left and moves second, so their board is ours turned round."""
    cells = [cell for row in str(theirs).splitlines() for cell in row.strip("|").split("||")][::-1]
    return tuple(
        tuple(
            cells.index(f"{side}{face}") if f"{side}{face}" in cells else einstein.GONE
            for face in einstein.FACES
        )
        for side in "wb"
    )


def test_random_dice_games_agree():
    game, rng = load_game("einstein"), Random(7)
    for _ in range(50):
        theirs = pyspiel.load_game("einstein_wurfelt_nicht").new_initial_state()
        ours = game.initial_state()
        for _ in range(2):
            assert len(theirs.legal_actions()) == len(game.actions(ours))
            theirs.apply_action(rng.choice(theirs.legal_actions()))
        for stones, home in zip(einstein_board(theirs), HOMES, strict=True):
            ours = game.result(ours, tuple(stones.index(square) + 1 for square in home))
        while not game.is_terminal(ours):
            face = rng.choice(einstein.FACES)
            theirs.apply_action(face - 1)
            ours = game.result(ours, (face,))
            their_results = {einstein_board(theirs.child(a)): a for a in theirs.legal_actions()}
            our_results = [game.result(ours, action) for action in game.actions(ours)]
            assert {state.stones for state in our_results} == their_results.keys()
            ours = rng.choice(our_results)
            theirs.apply_action(their_results[ours.stones])
        assert theirs.is_terminal()
        assert list(game.utilities(ours)) == theirs.returns()[::-1]


def test_random_phantom_games_agree():
    game, rng = load_game("phantom"), Random(7)
    for _ in range(100):
        ours, theirs = game.initial_state(), pyspiel.load_game("phantom_ttt").new_initial_state()
        while not game.is_terminal(ours):
            assert game.to_move(ours) == theirs.current_player()
            assert game.actions(ours) == theirs.legal_actions()
            action = rng.choice(game.actions(ours))
            ours = game.result(ours, action)
            theirs.apply_action(action)
        assert (theirs.is_terminal(), theirs.returns()) == (True, list(game.utilities(ours)))
