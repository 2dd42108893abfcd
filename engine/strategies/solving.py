"""Solves a position by whichever method can: a table of every state, or a proof by search."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from plywise.engine.strategies.alphabeta import AlphaBeta
from plywise.engine.strategies.game import CHANCE, LOSS, WIN, AnyGame, GameError, Utilities, require
from plywise.engine.strategies.retrograde import MAX_STATES, Solution, is_small


class Answer(NamedTuple):
    utilities: Utilities
    plies: int | None  # until the game is won, where that is certain
    best_actions: list[Any]  # not always all of them
    work: int  # states listed, or nodes searched
    exhaustive: bool  # by retrograde analysis


def solve(
    game: AnyGame,
    state: Any,
    seconds: float = math.inf,
    report: Callable[[int], None] = lambda work: None,
) -> Answer:
    """The value of an unfinished state under best play. `seconds` limits a proof by search."""
    if is_small(game):
        solution = Solution(game, state, report)
        utilities, plies = solution.outcomes[state]
        best = [] if game.to_move(state) == CHANCE else solution.best_actions(state)
        decisive = WIN in utilities and not game.has_chance
        return Answer(utilities, plies if decisive else None, best, len(solution.outcomes), True)
    too_big = f"this game has far more than the {MAX_STATES:,} states that can be solved"
    provable = game.players == 2 and not game.has_chance and game.state_count != math.inf
    require(provable, f"{too_big}; mcts can play it")
    require(
        state != game.initial_state() and game.to_move(state) != CHANCE,
        f"{too_big}; a position near its end would work (--moves), and alphabeta can play it",
    )
    return prove(game, state, seconds, report)


def prove(
    game: AnyGame,
    state: Any,
    seconds: float = math.inf,
    report: Callable[[int], None] = lambda nodes: None,
) -> Answer:
    """Deepen alpha-beta until nothing is guessed. A win is first seen at its true distance."""
    drawn = game.drawn()
    search = AlphaBeta(game, None, lambda _: drawn, seconds=seconds, quiescence=False)
    for value, action, depth, proven in search.deepen(state):
        report(search.nodes)
        if proven:
            utilities = (value, -value) if game.to_move(state) == 0 else (-value, value)
            plies = depth if value in (WIN, LOSS) else None
            if value == LOSS and depth > 1:
                _, action = search.search(state, depth - 1)  # the one that holds out longest
            return Answer(utilities, plies, [action], search.nodes, False)
    raise GameError(
        f"not solved: nobody can force a win within {depth} plies, where the search stopped"
    )
