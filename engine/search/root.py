"""Bookkeeping at the root of the tree."""

from plywise.engine.board.moves import Move, route_of
from plywise.engine.jit import inline, kernel
from plywise.engine.search.evaluator import begin_line
from plywise.engine.search.state import (
    CONTEXT_MEMORY,
    GAME_KEYS,
    NO_CONTEXT,
    Root,
    Worker,
    position_at,
)
from plywise.engine.search.tree import join_variation


@inline
def enter_root(worker: Worker) -> None:
    node, position = worker.stack[0], position_at(worker, 0)
    begin_line(worker.evaluator)
    worker.keys[GAME_KEYS] = position.key
    for index in range(CONTEXT_MEMORY + 1):
        worker.contexts[index] = NO_CONTEXT
    node.reversible_plies = min(position.halfmove_clock, worker.root.earlier_keys)
    worker.selective_depth = 0


@kernel
def is_allowed_at_root(root: Root, move: Move) -> bool:
    is_allowed = False
    for index in range(root.allowed.count):
        is_allowed |= root.allowed.moves[index] == move
    return is_allowed


@kernel
def note_root_move(worker: Worker, move: Move, score: int, is_best: bool, nodes: int) -> None:
    root = worker.root
    root.nodes_by_route[route_of(move)] += nodes
    if is_best:
        root.score, root.depth = score, root.iteration
        join_variation(root.best, move, worker.stack[1].variation)
