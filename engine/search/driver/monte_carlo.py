"""Chess by the general Monte Carlo tree search, with the compiled evaluation at its leaves.

There are no playouts. A leaf is worth the best of its moves, each judged once the captures have
been played out, and the same judgements are what a new node's moves start from.
"""

import functools
from collections.abc import Callable, Sequence
from random import Random
from typing import Any, NamedTuple

from plywise.engine.board.generation import generate_legal_moves
from plywise.engine.board.moves import MAX_MOVES, Move, MoveList
from plywise.engine.jit import Array, array, entry, new, struct, view
from plywise.engine.search.driver.task import RootLine, Task
from plywise.engine.search.evaluator import MAX_EVALUATION, evaluate
from plywise.engine.search.quiescence import quiesce
from plywise.engine.search.root import enter_root
from plywise.engine.search.scores import INFINITE, mate_in, mated_in
from plywise.engine.search.state import MAX_DEPTH, Worker, draw_score, is_stopped, position_at
from plywise.engine.search.transposition_table import begin_generation
from plywise.engine.search.tree import descend, is_draw
from plywise.engine.strategies.algorithms.mcts import TreeSearch
from plywise.engine.strategies.algorithms.mcts_tree import NodeView
from plywise.engine.strategies.game import LOSS, WIN, Game, Utilities, from_lead

HALF_A_WIN = 600  # the score that is worth a utility of one half
TREE_SETTINGS: dict[str, Any] = {"exploration": 0.1, "prior": 1.0, "playouts": "none"}
CAPTURE_NODES = 200  # after one move; if that is too few, the position is judged as it stands
MAX_NODES = 20_000  # about 30 MB, and small enough to prune without missing the clock
PRUNING_SECONDS, PRUNING_SHARE = 0.05, 0.05  # kept in hand for that: the less of the two
# A tree has no one depth. Each "depth" is this many times the iterations of the one before.
FIRST_DEPTH_ITERATIONS, DEPTH_GROWTH = 16, 1.5

Path = tuple[Move, ...]  # from the root


@struct
class Probe:
    path: MoveList
    moves: MoveList  # none if the game ends at the end of the path
    scores: Array[int] = array(MAX_MOVES)
    is_mate: bool


@entry
def look_ahead(worker: Worker, probe: Probe) -> None:
    """Follow the path, then list and score the moves at its end."""
    ply, nodes = probe.path.count, worker.nodes
    enter_root(worker)
    for step in range(ply):
        descend(worker, step, probe.path.moves[step])
    worker.nodes = nodes  # these moves were counted when they were first made
    generate_legal_moves(position_at(worker, ply), probe.moves)
    probe.is_mate = probe.moves.count == 0 and position_at(worker, ply).checkers != 0
    if ply >= MAX_DEPTH or (ply > 0 and is_draw(worker, ply)):
        probe.moves.count = 0
    for index in range(probe.moves.count):
        descend(worker, ply, probe.moves.moves[index])
        worker.node_limit = worker.nodes + CAPTURE_NODES
        score = quiesce(worker, ply + 1, -INFINITE, INFINITE)
        probe.scores[index] = -(
            evaluate(worker.evaluator, ply + 1) if is_stopped(worker) else score
        )


class Outlook(NamedTuple):
    scores: dict[Move, int]  # for the side to move
    is_mate: bool


def outlook_after(worker: Worker, probe: Probe, path: Path) -> Outlook:
    worker.shared.stop = False
    probe.path.count = len(path)
    for ply, move in enumerate(path):
        probe.path.moves[ply] = move
    look_ahead(worker, probe)
    count = probe.moves.count
    moves, values = (view(each)[:count].tolist() for each in (probe.moves.moves, probe.scores))
    return Outlook(dict(zip(moves, values, strict=True)), probe.is_mate)


class ChessFromRoot(Game[Path, Move]):
    """Chess from a worker's root position, whose mover is player 0.

    Utilities are measured from the root's own score, so that progress shows even in a won game.
    """

    def __init__(self, worker: Worker, root_moves: Sequence[Move]) -> None:
        # The tree asks several questions about one state in a row.
        self.outlook = functools.lru_cache(1)(functools.partial(outlook_after, worker, new(Probe)))
        self.draw = draw_score(worker, 0)
        self.par = _within_evaluations(max(self.outlook(()).scores[move] for move in root_moves))

    def initial_state(self) -> Path:
        return ()

    def to_move(self, state: Path) -> int:
        return len(state) % 2

    def actions(self, state: Path) -> list[Move]:
        return list(self.outlook(state).scores)

    def result(self, state: Path, action: Move) -> Path:
        return (*state, action)

    def is_terminal(self, state: Path) -> bool:
        return not self.outlook(state).scores

    def utilities(self, state: Path) -> Utilities:
        if self.outlook(state).is_mate:
            return self.won_by(1 - self.to_move(state))
        return self._utilities_of(self.draw, 0)

    def evaluate(self, state: Path) -> Utilities:
        return self._utilities_of(max(self.outlook(state).scores.values()), self.to_move(state))

    def estimate_actions(self, state: Path, actions: Sequence[Move]) -> list[float]:
        tt, mover = self.outlook(state).scores, self.to_move(state)
        return [self._utilities_of(tt[move], mover)[mover] for move in actions]

    def score_of(self, utility: float, plies: int) -> int:
        """The root's score for a line with this utility, which if decisive ends in mate."""
        if utility in (WIN, LOSS):
            return mate_in(plies) if utility == WIN else mated_in(plies)
        return _within_evaluations(self.par + round(HALF_A_WIN * utility / (1 - abs(utility))))

    def _utilities_of(self, score: int, mover: int) -> Utilities:
        return from_lead(((-score if mover else score) - self.par) / HALF_A_WIN)


def _within_evaluations(score: int) -> int:
    return min(max(score, -MAX_EVALUATION), MAX_EVALUATION)


class MonteCarloSearch:
    """One search of a worker's root, in the calling thread."""

    def __init__(self, worker: Worker, task: Task) -> None:
        begin_generation(worker.shared.table)
        self.worker, self.task = worker, task
        self.game = ChessFromRoot(worker, task.moves)
        self.tree = TreeSearch(self.game, Random(0), max_nodes=MAX_NODES, **TREE_SETTINGS)
        self.root: NodeView[Move] = self.tree.set_root((), task.moves)
        self.longest_path = 1

    def run(self, report: Callable[[list[RootLine]], None]) -> list[RootLine]:
        limit = self.task.limits.depth
        for depth in range(1, (MAX_DEPTH if limit is None else min(max(limit, 1), MAX_DEPTH)) + 1):
            goes_on = self._grow_to(FIRST_DEPTH_ITERATIONS * DEPTH_GROWTH ** (depth - 1))
            best_lines = self._best_lines(depth)
            if not self.task.control.is_quiet():
                report(best_lines)
            if not goes_on:
                break
        return best_lines

    def _grow_to(self, iterations: float) -> bool:
        """False if the search ended first."""
        root = self.root
        while root.visits < iterations:
            first = None
            if self.task.lines > 1 and (root.proof or root.visits % 2):
                # Every other iteration goes to the line on show that has had the fewest.
                open_lines = [index for index in self._shown() if not root.proof_of(index)]
                first = open_lines[-1] if open_lines else None
            if root.proof and first is None:
                return False
            self.tree.iterate(1, first)
            self.longest_path = max(self.longest_path, self.tree.tree.depth)
            self.worker.nodes += 1
            self.task.housekeeping()
            if self._must_stop():
                return False
        return not self._has_thought_enough()

    def _must_stop(self) -> bool:
        control, budget, nodes = self.task.control, self.task.budget, self.task.limits.nodes
        hard = max(budget.hard - PRUNING_SECONDS, budget.hard * (1 - PRUNING_SHARE))
        out_of_nodes = nodes is not None and self.worker.nodes >= nodes
        return control.stopped or out_of_nodes or control.time_left(hard) <= 0

    def _has_thought_enough(self) -> bool:
        task = self.task
        if task.limits.clock is None or task.control.pondering:
            return False
        return len(task.moves) == 1 or task.control.elapsed() >= task.budget.soft

    def _shown(self) -> list[int]:
        return self.root.ranking()[: self.task.lines]

    def _best_lines(self, depth: int) -> list[RootLine]:
        best_lines = []
        for index in self._shown():
            line = tuple(self.root.line(index))
            score = self.game.score_of(self.root.mean(index), len(line))
            best_lines.append(RootLine(line, score, depth, self.longest_path))
        return sorted(best_lines, key=lambda line: -line.score)
