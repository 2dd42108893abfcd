"""Solves a position by whichever method can: a table of every state, or a proof by search."""

import math
import time
from collections.abc import Callable
from typing import Any, NamedTuple

from plywise.engine.strategies.algorithms.alphabeta import AlphaBeta
from plywise.engine.strategies.algorithms.deepening import MAX_DEPTH, OutOfTimeError
from plywise.engine.strategies.algorithms.retrograde import MAX_STATES, Solution, is_small
from plywise.engine.strategies.game import CHANCE, LOSS, WIN, AnyGame, GameError, Utilities, require
from plywise.engine.strategies.kernels.alpha_beta import WIN_NOW

STRIDE = 6  # plies by which each question looks further than the last
MARGIN = 1e-9


class SolvedValue(NamedTuple):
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
) -> SolvedValue:
    """The value of an unfinished state under best play. `seconds` limits a proof by search."""
    require(not game.has_secrets, "a game with secrets cannot be solved here; ismcts can play it")
    if is_small(game):
        solution = Solution(game, state, report)
        utilities, plies = solution.outcomes[state]
        best = [] if game.to_move(state) == CHANCE else solution.best_actions(state)
        decisive = WIN in utilities and not game.has_chance
        return SolvedValue(
            utilities, plies if decisive else None, best, len(solution.outcomes), True
        )
    too_big = f"this game has far more than the {MAX_STATES:,} states that can be solved"
    provable = game.players == 2 and not (game.has_chance or game.is_selective)
    provable = provable and game.state_count != math.inf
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
) -> SolvedValue:
    """Close in on the score with narrow windows: can either side win within so many plies?"""
    settings = {**game.search_settings, "quiescence": False}
    search = AlphaBeta(game, **settings)
    search.is_proving, search.report = True, report
    search.started, search.seconds = time.perf_counter(), seconds
    lower, upper, best = -math.inf, math.inf, None
    try:
        while lower < upper:
            alpha, beta = _next_window(lower, upper)
            score, action = search.within(state, MAX_DEPTH, alpha, beta)
            if search.evaluations or WIN < max(alpha, -beta) < WIN_NOW - MAX_DEPTH:
                break
            if score > alpha:
                lower, best = score, action
            if score < beta:
                upper = score
    except OutOfTimeError:
        pass
    if lower < upper:
        reach = int(WIN_NOW - min(max(upper, -lower), WIN_NOW - 1)) - 1
        raise GameError(
            f"not solved: nobody can force a win within {reach} plies, where the search stopped"
            if upper > LOSS and lower < WIN
            else f"not solved: the mover {'wins' if lower > WIN else 'loses'}, but how soon is open"
        )
    value = min(max(lower, LOSS), WIN)
    utilities = (value, -value) if game.to_move(state) == 0 else (-value, value)
    plies = round(WIN_NOW - abs(lower)) if value in (WIN, LOSS) else None
    return SolvedValue(utilities, plies, [best], search.nodes, False)


def _next_window(lower: float, upper: float) -> tuple[float, float]:
    """The next question about a score that is known to lie between these bounds."""
    if lower > WIN:
        return lower, lower + 1  # is there a quicker win?
    if upper < LOSS:
        return upper - 1, upper
    if upper <= WIN and lower >= LOSS:
        return lower - MARGIN, upper + MARGIN
    threshold = min(max(upper, -lower), WIN_NOW) - STRIDE
    return (threshold - 1, threshold) if upper >= -lower else (-threshold, 1 - threshold)
