"""The search's memory and threads. All threads search the same root and share one table."""

import contextlib
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import chess

from plywise.engine.board.conversion import load_board, load_playable
from plywise.engine.board.position import Position
from plywise.engine.errors import PlywiseError, PositionError
from plywise.engine.evaluation.linear import LinearWeights
from plywise.engine.evaluation.network import Network
from plywise.engine.jit import copy_struct, new, new_array, view
from plywise.engine.search.driver.deepening import UNLIMITED, deepen, deepen_as_helper, latest_line
from plywise.engine.search.driver.task import RootLine, RootMove, SearchCounts, Snapshot, Task
from plywise.engine.search.driver.voting import Ballot, elect
from plywise.engine.search.evaluator import install
from plywise.engine.search.heuristics.history import age_history
from plywise.engine.search.state import (
    GAME_KEYS,
    MAX_DEPTH,
    Shared,
    SharedHistory,
    Worker,
    position_at,
)
from plywise.engine.search.transposition_table import (
    BUCKET_BYTES,
    Bucket,
    TranspositionTable,
    begin_generation,
    per_mille_full,
)

Report = Callable[[Snapshot | RootMove], None]

MEGABYTE = 2**20
# However soon it is stopped, the search gets this long to finish its first depth.
FIRST_DEPTH_SECONDS = 0.05


def new_transposition_table(megabytes: int) -> TranspositionTable:
    table = new(TranspositionTable)
    try:
        if megabytes * MEGABYTE > _physical_memory():
            raise MemoryError  # the system might promise the memory, and kill us for using it
        table.buckets = new_array(Bucket, megabytes * MEGABYTE // BUCKET_BYTES)
    except MemoryError:
        raise PlywiseError(
            f"there is not enough memory for a hash table of {megabytes} MB"
        ) from None
    return table


def _physical_memory() -> float:
    with contextlib.suppress(AttributeError, ValueError, OSError):  # Windows refuses by itself
        return os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    return float("inf")


def _usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class Searcher:
    """It runs no more threads than there are cores: the rest would starve the clock's watcher."""

    def __init__(
        self, table: TranspositionTable, threads: int, weights: Network | LinearWeights
    ) -> None:
        self.shared = new(Shared)
        self.shared.table, self.shared.is_selective = table, True
        self.workers = [new(Worker) for _ in range(min(threads, os.cpu_count() or 1))]
        self._history = new(SharedHistory)
        for number, worker in enumerate(self.workers):
            worker.shared, worker.shared_history = self.shared, self._history
            worker.is_helper = number > 0
            install(worker.evaluator, weights)

    def counts(self) -> SearchCounts:
        return SearchCounts(
            nodes=sum(worker.nodes for worker in self.workers),
            table_hits=sum(worker.table_hits for worker in self.workers),
            hash_full=per_mille_full(self.shared.table),
        )

    def forget(self) -> None:
        """Return to the state of a new searcher."""
        view(self.shared.table.buckets)[:] = view(self._history)[:] = 0
        self.shared.table.age = 0
        for worker in self.workers:
            view(worker.history)[:] = view(worker.stack)[:] = 0

    def set_root(self, board: chess.Board) -> None:
        """`board` must be playable."""
        main, keys = self.workers[0], _repeatable_keys(board)
        load_playable(position_at(main, 0), board)
        for worker in self.workers:
            copy_struct(position_at(worker, 0), position_at(main, 0))
            view(worker.keys)[GAME_KEYS - len(keys) : GAME_KEYS] = keys
            worker.root.earlier_keys, worker.nodes, worker.table_hits = len(keys), 0, 0

    def run(self, task: Task, report: Report) -> list[RootLine]:
        """Search the root. The calling thread only watches the clock and calls `report`."""
        workers = self.workers[: task.threads][: _usable_cores()]
        if task.limits.nodes is not None:
            task.node_limit = min(task.limits.nodes // len(workers), UNLIMITED)
        for worker in workers:
            worker.root.wanted_mate = min(task.limits.mate or 0, MAX_DEPTH)
            age_history(worker)
        task.counts, self.shared.stop = self.counts, False
        begin_generation(self.shared.table)
        main, *helpers = workers
        # No thread outlives a search, so an engine still works in a forked process.
        with ThreadPoolExecutor(len(workers), "search") as pool:
            try:
                jobs = [pool.submit(deepen, main, task)]
                jobs[0].add_done_callback(lambda _: task.control.wake())
                jobs += [pool.submit(deepen_as_helper, helper, task) for helper in helpers]
                self._supervise(task, jobs[0].done, report)
            finally:
                self.shared.stop = True
        for job in jobs:
            job.result()
        best_lines = task.best_lines
        if task.lines == 1 and best_lines and task.limits.depth is None:
            others = [
                Ballot(line, helper.root.ceiling)
                for helper in helpers
                if (line := latest_line(helper))
            ]
            elected = elect(Ballot(best_lines[0], main.root.ceiling), others)
            if elected is not best_lines[0]:
                best_lines = [elected]
                report(Snapshot(best_lines, self.counts()))
        return best_lines

    def run_monte_carlo(self, task: Task, report: Report) -> list[RootLine]:
        """As `run`, by Monte Carlo tree search in the calling thread alone."""
        from plywise.engine.search.driver.monte_carlo import (
            MonteCarloSearch,  # not on the usual start
        )

        search = MonteCarloSearch(self.workers[0], task)
        return search.run(lambda best_lines: report(Snapshot(best_lines, self.counts())))

    def _supervise(self, task: Task, is_done: Callable[[], bool], report: Report) -> None:
        control = task.control
        patience = control.elapsed() + FIRST_DEPTH_SECONDS
        was_pondering = control.pondering
        while True:
            finished, time_left = is_done(), control.time_left(task.budget.hard)
            if was_pondering and not control.pondering:
                was_pondering = False
                if control.elapsed() >= task.soft_limit:  # pondering has done the work
                    control.stop()
            if control.stopped:
                time_left = 0
            if not task.best_lines:
                time_left = max(time_left, patience - control.elapsed())
            if time_left <= 0:
                self.shared.stop, time_left = True, FIRST_DEPTH_SECONDS
            if task.reports:
                report(task.reports.popleft())
            elif finished:
                return
            else:
                control.sleep(time_left)
                task.housekeeping()


def _repeatable_keys(board: chess.Board) -> list[int]:
    """The keys of the positions since the last capture or pawn move, oldest first."""
    past = board.copy(stack=max(min(board.halfmove_clock, GAME_KEYS), 0))
    position, keys = Position(), []
    with contextlib.suppress(PositionError):  # a history need not be legal
        while past.move_stack and past.pop():
            load_board(position, past)
            keys.append(position.key)
    return keys[::-1]
