"""Iterative deepening: one thread's work for one move."""

import math
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from plywise.engine.board.moves import NO_MOVE, Move, route_of
from plywise.engine.jit import view
from plywise.engine.limits import Limits, SearchControl
from plywise.engine.search import tunables
from plywise.engine.search.aspiration import search_to_depth
from plywise.engine.search.clock import TimeBudget, urgency
from plywise.engine.search.scores import DRAW, MATE, is_loss, is_mate, is_win, moves_to_mate
from plywise.engine.search.state import MAX_DEPTH, Worker

UNLIMITED = 2**62
# However low the node limit, each line of the first depth gets this many. Few need a third of it.
FIRST_DEPTH_NODES = 1000


@dataclass(frozen=True)
class Finding:
    """A line and its score, as the kernels have them."""

    moves: tuple[Move, ...]
    score: int
    depth: int
    selective_depth: int


@dataclass
class Task:
    """What all threads are asked, and what the main one has found so far."""

    moves: Sequence[Move]
    lines: int
    limits: Limits
    budget: TimeBudget
    control: SearchControl
    threads: int | None = None  # all of them
    housekeeping: Callable[[], None] = lambda: None  # called often while the threads search
    node_limit: int = UNLIMITED  # for each thread
    soft_limit: float = math.inf
    reports: deque[list[Finding]] = field(default_factory=deque)


def deepen_as_helper(worker: Worker, task: Task) -> None:
    """Search alongside the main thread, which gains from what this leaves in the hash table."""
    worker.node_limit = task.node_limit
    _aim(worker, task.moves, None)
    for depth in range(1, MAX_DEPTH + 1):
        if not search_to_depth(worker, depth):
            return


def deepen(worker: Worker, task: Task) -> None:
    """Report the best lines after each depth, until a limit is reached or the search is stopped."""
    view(worker.root.nodes_by_route)[:] = 0
    first_depth_nodes = FIRST_DEPTH_NODES * min(task.lines, len(task.moves))
    worker.node_limit = max(task.node_limit, first_depth_nodes)
    findings: list[Finding] = []
    scores: list[int] = []
    stable_depths = 0
    for depth in range(1, max(min(_given(task.limits.depth, MAX_DEPTH), MAX_DEPTH), 1) + 1):
        earlier = findings
        findings, is_complete = _search_lines(worker, task, depth, earlier)
        if findings and (is_complete or findings != earlier):
            task.reports.append(findings)
            task.control.wake()
        if not is_complete:
            return
        worker.node_limit = task.node_limit
        best = findings[0]
        scores.append(best.score)
        stable_depths = stable_depths + 1 if earlier and earlier[0].moves[0] == best.moves[0] else 0
        task.soft_limit = task.budget.soft
        if depth >= tunables.TIME_SCALING_DEPTH:
            node_share = worker.root.nodes_by_route[route_of(best.moves[0])] / worker.nodes
            task.soft_limit *= urgency(stable_depths, node_share, scores[-3] - best.score)
        if _is_enough(task, best, depth):
            return


def _given(limit: int | None, default: int) -> int:
    return default if limit is None else limit


def _is_enough(task: Task, best: Finding, depth: int) -> bool:
    if task.limits.mate and is_win(best.score) and moves_to_mate(best.score) <= task.limits.mate:
        return True
    if task.limits.clock is None or task.control.pondering:
        return False
    is_settled = (
        is_mate(best.score) and depth >= MATE - abs(best.score) + tunables.MATE_CONFIRMATION_DEPTH
    )
    is_forced = len(task.moves) == 1 and depth >= tunables.TIME_SCALING_DEPTH
    return is_settled or is_forced or task.control.elapsed() >= task.soft_limit


def _search_lines(
    worker: Worker, task: Task, depth: int, earlier: list[Finding]
) -> tuple[list[Finding], bool]:
    """Each line is the best of the moves that the lines before it left. Also: were all finished?"""
    found: list[Finding] = []
    remaining, is_complete = list(task.moves), True
    while is_complete and remaining and len(found) < task.lines:
        _aim(worker, remaining, next((old for old in earlier if old.moves[0] in remaining), None))
        is_complete = search_to_depth(worker, depth)
        finding = latest_finding(worker)
        if finding and earlier and not is_complete and is_loss(finding.score):
            break  # a move that was not reached may yet escape the mate
        if finding:
            found.append(finding)
            remaining.remove(finding.moves[0])
    found.sort(key=lambda finding: -finding.score)
    not_reached = [old for old in earlier if old.moves[0] in remaining]
    return (found + not_reached)[: task.lines], is_complete


def _aim(worker: Worker, moves: Sequence[Move], expected: Finding | None) -> None:
    root = worker.root
    root.allowed.count = len(moves)
    view(root.allowed.moves)[: len(moves)] = moves
    root.best.length = 0
    root.best.moves[0] = expected.moves[0] if expected else NO_MOVE
    root.score = expected.score if expected else DRAW


def latest_finding(worker: Worker) -> Finding | None:
    root = worker.root
    moves = tuple(view(root.best.moves)[: root.best.length].tolist())
    return Finding(moves, root.score, root.depth, worker.selective_depth) if moves else None
