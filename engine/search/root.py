"""Bookkeeping at the root of the tree."""

from plywise.engine.board.moves import NO_MOVE, Move, route_of
from plywise.engine.jit import call_hook, inline, kernel
from plywise.engine.search.evaluator import begin_line
from plywise.engine.search.scores import INFINITE
from plywise.engine.search.state import CONTEXT_MEMORY, NO_CONTEXT, Root, Worker, position_at
from plywise.engine.search.tree import join_variation, note_keys

NODES_BEFORE_BOUNDS = 100_000
NODES_BEFORE_MOVES = 1_000_000


@inline
def enter_root(worker: Worker) -> None:
    node, position = worker.stack[0], position_at(worker, 0)
    begin_line(worker.evaluator)
    note_keys(worker, 0)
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
def note_root_move(
    worker: Worker, move: Move, score: int, alpha: int, beta: int, nodes: int
) -> None:
    root = worker.root
    if root.is_hunting:
        return
    root.nodes_by_route[route_of(move)] += nodes
    if score > alpha:
        root.changes += root.best.moves[0] != NO_MOVE and root.best.moves[0] != move
        root.score, root.is_lower_bound, root.depth = score, score >= beta, root.iteration
        root.ceiling = INFINITE
        join_variation(root.best, move, worker.stack[1].variation)


@kernel
def announce(worker: Worker, bound: int, move: Move, score: int) -> None:
    """Tell any listener, once the search is long: by nodes, so that what it hears repeats."""
    event, quiet_nodes = worker.root.event, NODES_BEFORE_BOUNDS if bound else NODES_BEFORE_MOVES
    if event.is_wanted and worker.nodes >= quiet_nodes and not worker.root.is_hunting:
        event.bound, event.move, event.score = bound, move, score
        call_hook(event, event.listener)
