"""Traces the strategies that look their moves up or draw them, and users' agents."""

import inspect
import sys
from types import FrameType
from typing import Any

from plywise.engine.strategies.algorithms.retrograde import PerfectPlayer
from plywise.engine.strategies.game import CHANCE, LOSS, WIN, AnyGame, Strategy
from plywise.engine.strategies.learners.learned import stable_key
from plywise.engine.strategies.learners.qlearning import QLearner
from plywise.engine.strategies.tracing.nodes import SearchTrace, TraceNode, TraceSize, grow

MOST_STATES = 100_000  # that are remembered of an agent's search


def trace_perfect(strategy: PerfectPlayer[Any, Any], state: Any, size: TraceSize) -> SearchTrace:
    game, outcomes = strategy.solution.game, strategy.solution.outcomes
    me, action = game.to_move(state), strategy.choose(state)

    def solved(node: TraceNode, state: Any) -> TraceNode:
        node.values, plies = outcomes[state]
        node.value = node.values[me]
        node.source = "result" if game.is_terminal(state) else None
        if plies is not None and node.value in (WIN, LOSS) and not game.has_chance:
            node.plies = plies + 1
        return node

    def children_of(node: TraceNode) -> list[TraceNode]:
        return [solved(c, game.result(c.before, c.action)) for c in _moves(game, node.state)]

    root = solved(TraceNode(None, None, state), state)
    grow(game, root, action, children_of, size)
    return SearchTrace(game, "lookup", root, action, len(outcomes), "states")


def trace_q_table(strategy: QLearner[Any, Any], state: Any, size: TraceSize) -> SearchTrace:
    game, row = strategy.game, strategy.table.get(stable_key(state), [])
    action, root, moves = strategy.choose(state), TraceNode(None, None, state), _moves(game, state)
    trace = SearchTrace(game, "lookup", root, action, len(row), "Q-values")
    if len(row) == len(moves):
        for move, values in zip(moves, row, strict=True):
            move.value, move.source = values[game.to_move(state)], "Q-table"
        root.value = max(move.value or 0 for move in moves)
    else:
        trace.notes.append("This state is not in the table, so it moves at random.")
    grow(game, root, action, lambda node: moves if node is root else [], size)
    return trace


def trace_random(game: AnyGame, strategy: Strategy, state: Any, size: TraceSize) -> SearchTrace:
    action, root, moves = strategy.choose(state), TraceNode(None, None, state), _moves(game, state)
    for move in moves:
        move.probability = 1 / len(moves)
    grow(game, root, action, lambda node: moves if node is root else [], size)
    return SearchTrace(game, "lookup", root, action, len(moves), "moves")


def trace_agent(game: AnyGame, agent: Strategy, state: Any, size: TraceSize) -> SearchTrace:
    """What it thinks is its own affair, but each call of `game.result` is a move that it tried."""
    code = inspect.unwrap(game.result).__code__
    tried: dict[Any, list[Any]] = {}
    calls = 0

    def note(frame: FrameType, event: str, _: object) -> None:
        nonlocal calls
        if event == "call" and frame.f_code is code:
            calls += 1
            names = code.co_varnames[: code.co_argcount][-2:]
            before, action = (frame.f_locals[name] for name in names)
            if len(tried) < MOST_STATES and action not in tried.setdefault(before, []):
                tried[before].append(action)

    def children_of(node: TraceNode) -> list[TraceNode]:
        if game.is_terminal(node.state):
            node.value, node.source = game.utilities(node.state)[game.to_move(state)], "result"
        moves = {move.action: move for move in _moves(game, node.state)}
        return [moves[action] for action in tried.pop(node.state, ()) if action in list(moves)]

    profiler = sys.getprofile()
    sys.setprofile(note)
    try:
        action = agent.choose(state)
    finally:
        sys.setprofile(profiler)
    if action not in tried.setdefault(state, []):
        tried[state].append(action)
    grow(game, root := TraceNode(None, None, state), action, children_of, size)
    notes = ["These are the moves that it gave to game.result. Its reasons are its own."]
    return SearchTrace(game, "lookup", root, action, calls, "moves", notes=notes)


def _moves(game: AnyGame, state: Any) -> list[TraceNode]:
    if game.is_terminal(state):
        return []
    moves = [TraceNode(state, action) for action in game.actions(state)]
    if game.to_move(state) == CHANCE:
        for move, probability in zip(moves, game.probabilities(state), strict=True):
            move.probability = probability
    return moves
