"""What a search is asked, and what it tells as it goes."""

import math
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from plywise.engine.board.moves import Move
from plywise.engine.limits import Limits, SearchControl
from plywise.engine.search.driver.clock import TimeBudget
from plywise.engine.search.transposition_table import EXACT


@dataclass(frozen=True)
class RootLine:
    """A line and its score, as the kernels have them."""

    moves: tuple[Move, ...]
    score: int
    depth: int
    selective_depth: int
    bound: int = EXACT


class SearchCounts(NamedTuple):
    nodes: int = 0
    table_hits: int = 0
    hash_full: int = 0


class Snapshot(NamedTuple):
    best_lines: list[RootLine]
    counts: SearchCounts
    """Taken by the searching thread, so that with one thread it is always the same."""


class RootMove(NamedTuple):
    """The search of a root move begins."""

    depth: int
    move: Move
    number: int


@dataclass
class Task:
    """What all threads are asked, and what the main one has found so far."""

    moves: Sequence[Move]
    lines: int
    limits: Limits
    budget: TimeBudget
    control: SearchControl
    threads: int | None = None  # all of them
    wants_events: bool = False  # of root moves, and of scores that are only bounds
    housekeeping: Callable[[], None] = lambda: None  # called often while the threads search
    counts: Callable[[], SearchCounts] = SearchCounts
    node_limit: int | None = None  # for each thread
    soft_limit: float = math.inf
    best_lines: list[RootLine] = field(default_factory=list)
    reports: deque[Snapshot | RootMove] = field(default_factory=deque)

    def note(self, best_lines: list[RootLine]) -> None:
        """These are now the best lines."""
        is_first, self.best_lines = not self.best_lines, best_lines
        if not self.control.is_quiet():
            self.tell(Snapshot(best_lines, self.counts()))
        elif is_first:  # the search may now be stopped
            self.control.wake()

    def tell(self, report: Snapshot | RootMove) -> None:
        self.reports.append(report)
        self.control.wake()
