"""Iterative deepening: one thread's work for one move."""

from collections.abc import Sequence

from plywise.engine.board.moves import NO_MOVE, Move, route_of
from plywise.engine.jit import hook_to_python, view
from plywise.engine.search import tunables
from plywise.engine.search.aspiration import search_to_depth
from plywise.engine.search.driver.clock import Stability, time_factor
from plywise.engine.search.driver.task import RootLine, RootMove, Snapshot, Task
from plywise.engine.search.scores import (
    DRAW,
    INFINITE,
    MATE,
    is_loss,
    is_mate,
    is_win,
    moves_to_mate,
)
from plywise.engine.search.state import MAX_DEPTH, Worker
from plywise.engine.search.transposition_table import NO_BOUND

UNLIMITED = 2**62
# However low the node limit, each line of the first depth gets this many. Few need a third of it.
FIRST_DEPTH_NODES = 1000


def deepen_as_helper(worker: Worker, task: Task) -> None:
    """Search alongside the main thread, which gains from what this leaves in the hash table."""
    worker.node_limit = _given(task.node_limit, UNLIMITED)
    _aim(worker, task.moves, None)
    for depth in range(1, MAX_DEPTH + 1):
        if not search_to_depth(worker, depth):
            return


def deepen(worker: Worker, task: Task) -> None:
    """Report the best lines after each depth, until a limit is reached or the search is stopped."""
    view(worker.root.nodes_by_route)[:] = 0
    first_depth_nodes = FIRST_DEPTH_NODES * min(task.lines, len(task.moves))
    worker.node_limit = max(_given(task.node_limit, UNLIMITED), first_depth_nodes)
    best_lines: list[RootLine] = []
    if task.wants_events:
        worker.root.event.listener = hook_to_python(lambda: _tell_event(worker, task))
    worker.root.event.is_wanted = task.wants_events
    scores: list[int] = []
    stability = Stability()
    for depth in range(1, max(min(_given(task.limits.depth, MAX_DEPTH), MAX_DEPTH), 1) + 1):
        earlier, worker.root.changes = best_lines, 0
        best_lines, is_complete = _search_lines(worker, task, depth, earlier)
        if best_lines and (is_complete or best_lines != earlier):
            task.note(best_lines)
        if not is_complete:
            return
        worker.node_limit = _given(task.node_limit, UNLIMITED)
        best = best_lines[0]
        scores.append(best.score)
        is_same_move = bool(earlier) and earlier[0].moves[0] == best.moves[0]
        stability.note_depth(is_same_move, worker.root.changes, best.score)
        task.soft_limit = task.budget.soft
        if depth >= tunables.TIME_SCALING_DEPTH:
            nodes = max(worker.nodes - worker.root.hunted_nodes, 1)
            node_share = worker.root.nodes_by_route[route_of(best.moves[0])] / nodes
            task.soft_limit *= time_factor(stability, node_share, scores[-3] - best.score)
        if _is_enough(task, best, depth):
            return


def _given(limit: int | None, default: int) -> int:
    return default if limit is None else limit


def _is_enough(task: Task, best: RootLine, depth: int) -> bool:
    if is_mate(best.score) and 0 < moves_to_mate(best.score) <= (task.limits.mate or 0):
        return True
    if task.limits.clock is None or task.control.pondering:
        return False
    is_settled = (
        is_mate(best.score) and depth >= MATE - abs(best.score) + tunables.MATE_CONFIRMATION_DEPTH
    )
    is_forced = len(task.moves) == 1 and depth >= tunables.TIME_SCALING_DEPTH
    return is_settled or is_forced or task.control.elapsed() >= task.soft_limit


def _search_lines(
    worker: Worker, task: Task, depth: int, earlier: list[RootLine]
) -> tuple[list[RootLine], bool]:
    """Each line is the best of the moves that the lines before it left. Also: were all finished?"""
    found: list[RootLine] = []
    remaining, is_complete = list(task.moves), True
    while is_complete and remaining and len(found) < task.lines:
        expected = next((old for old in earlier if old.moves[0] in remaining), None)
        _aim(worker, remaining, expected)
        is_complete = search_to_depth(worker, depth)
        line = latest_line(worker)
        if line and earlier and not is_complete and _is_premature(worker, line, expected):
            break
        if line:
            found.append(line)
            remaining.remove(line.moves[0])
    found.sort(key=lambda line: -line.score)
    not_reached = [old for old in earlier if old.moves[0] in remaining]
    return (found + not_reached)[: task.lines], is_complete


def _is_premature(worker: Worker, line: RootLine, expected: RootLine | None) -> bool:
    """Whether the last depth's line is a better answer than that of a depth that was cut short."""
    if is_loss(line.score):
        return True  # a move that was not reached may yet escape
    if not expected or not worker.root.is_lower_bound or line.moves[0] != expected.moves[0]:
        return False
    return is_win(line.score) == is_win(expected.score)


def _tell_event(worker: Worker, task: Task) -> None:
    """The kernels call this, and wait for it."""
    root, event = worker.root, worker.root.event
    if event.bound == NO_BOUND:
        earlier_lines = len(task.moves) - root.allowed.count
        task.tell(RootMove(root.iteration, event.move, earlier_lines + worker.stack[0].moves_seen))
    elif task.lines == 1 and (best := latest_line(worker) or next(iter(task.best_lines), None)):
        line = RootLine(
            best.moves, event.score, root.iteration, worker.selective_depth, event.bound
        )
        task.tell(Snapshot([line], task.counts()))


def _aim(worker: Worker, moves: Sequence[Move], expected: RootLine | None) -> None:
    root = worker.root
    root.allowed.count = len(moves)
    view(root.allowed.moves)[: len(moves)] = moves
    root.best.length = 0
    root.best.moves[0] = expected.moves[0] if expected else NO_MOVE
    root.score, root.ceiling = expected.score if expected else DRAW, INFINITE


def latest_line(worker: Worker) -> RootLine | None:
    root = worker.root
    moves = tuple(view(root.best.moves)[: root.best.length].tolist())
    return RootLine(moves, root.score, root.depth, worker.selective_depth) if moves else None
