"""Lets any strategy choose a move, and gives the tree that it searched."""

import math
from typing import Any

from plywise.engine.strategies.algorithms.alphabeta import AlphaBeta
from plywise.engine.strategies.algorithms.deepening import DeepeningSearch
from plywise.engine.strategies.algorithms.ismcts import InformationSetSearch
from plywise.engine.strategies.algorithms.mcts import TreeSearch
from plywise.engine.strategies.algorithms.retrograde import PerfectPlayer
from plywise.engine.strategies.catalogue import Determinised
from plywise.engine.strategies.game import LOSS, WIN, AnyGame, Strategy
from plywise.engine.strategies.learners.qlearning import QLearner
from plywise.engine.strategies.matches import RandomPlayer
from plywise.engine.strategies.tracing import lookups, sampling
from plywise.engine.strategies.tracing.depth_first import trace_recursion
from plywise.engine.strategies.tracing.nodes import Bound, SearchTrace, TraceNode, TraceSize
from plywise.engine.strategies.tracing.pruning import AlphaBetaTracer

ALL_MOVES = TraceSize(nodes=100_000, plies=1)
OPPOSITE: dict[Bound, Bound] = {"exact": "exact", "lower": "upper", "upper": "lower"}


def trace(
    game: AnyGame,
    strategy: Strategy,
    state: Any,
    size: TraceSize = ALL_MOVES,
    *,
    must_search: bool = False,
    is_exact: bool = False,
) -> SearchTrace:
    """Without these options, the strategy does just what it would do unwatched.

    `must_search` has a depth-limited one search even an only move. `is_exact` has alpha-beta find
    the value of each move, and not only show that the others are no better.
    """
    if is_imagined := isinstance(strategy, Determinised):
        state, strategy = strategy.imagine(state), strategy.strategy
    match strategy:
        case AlphaBeta():
            found = AlphaBetaTracer(strategy, size, is_exact).trace(state, must_search)
        case DeepeningSearch():
            found = trace_recursion(strategy, state, size, must_search)
        case TreeSearch():
            found = sampling.trace_tree_search(strategy, state, size)
        case InformationSetSearch():
            found = sampling.trace_information_sets(strategy, state, size)
        case PerfectPlayer():
            found = lookups.trace_perfect(strategy, state, size)
        case QLearner():
            found = lookups.trace_q_table(strategy, state, size)
        case RandomPlayer():
            found = lookups.trace_random(game, strategy, state, size)
        case _:
            found = lookups.trace_agent(game, strategy, state, size)
    if is_imagined and not isinstance(strategy, InformationSetSearch):
        found.notes.append("It cannot see the real state, and searched one that it imagined.")
    if len(game.actions(state)) == 1:
        found.notes.append("There is only one legal move.")
    _rank_and_narrow(found, size.nodes - 1)
    if isinstance(strategy, AlphaBeta | TreeSearch) and not found.root.is_cut:
        searched = {node.action for node in found.ranking}
        found.ranking += [
            TraceNode(state, action, game.result(state, action), source="left out")
            for action in game.actions(state)
            if action not in searched
        ]
    _convert_values(found)
    return found


def _rank_and_narrow(found: SearchTrace, most_moves: int) -> None:
    def merit(node: TraceNode) -> tuple[object, ...]:
        value = node.value or 0
        soon = -value * (node.plies or 0)
        return not node.pruned, value, soon, node.bound == "exact"

    def ranked(root: TraceNode, first: Any) -> list[TraceNode]:
        is_ranked = found.method == "sampling"
        moves = root.children if is_ranked else sorted(root.children, key=merit, reverse=True)
        return sorted(moves, key=lambda node: node.action != first)

    for root in found.roots:
        kept = set(ranked(root, found.action if root is found.root else root.line[0])[:most_moves])
        root.is_cut |= len(kept) < len(root.children)
        root.children = [child for child in root.children if child in kept]
    found.ranking = ranked(found.root, found.action)


def _convert_values(found: SearchTrace) -> None:
    """From the mover's utilities to the game's own units. A diagram's values are always MAX's."""
    game, mover = found.game, found.game.to_move(found.root.state)
    found.viewer = 0 if game.is_diagram and game.players == 2 else mover
    factor = game.scale if found.viewer == mover else -game.scale
    unbounded = {LOSS: -math.inf, WIN: math.inf} if game.is_diagram else {}
    for node in (node for root in found.roots for node in root.walk()):
        if node.value is not None:
            node.value *= factor
        if node.values is not None:
            node.values = [value * game.scale for value in node.values]
        if node.window:
            ends = [unbounded.get(end, end) * factor for end in node.window]
            node.window = min(ends), max(ends)
        if factor < 0:
            node.bound = OPPOSITE[node.bound]
