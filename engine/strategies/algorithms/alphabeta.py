"""Alpha-beta as a strategy: its settings, its memory and its clock.

The algorithm itself is in `kernels.alpha_beta`.
"""

import math
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from random import Random

from plywise.engine.jit import new_array, signed
from plywise.engine.strategies.algorithms.deepening import (
    MAX_DEPTH,
    DeepeningSearch,
    OutOfTimeError,
)
from plywise.engine.strategies.binding import CompiledBinding, bind
from plywise.engine.strategies.game import LOSS, WIN, Action, Evaluation, Game, State
from plywise.engine.strategies.kernels import alpha_beta
from plywise.engine.strategies.kernels.search_state import PlyMoves, SearchInfo, TableEntry

MAX_EXTENSION = 16  # plies past the horizon spent waiting for a quiet position
TABLE_BITS, INTERPRETED_TABLE_BITS = 20, 18  # 32 MB at the most
SALT_STEP = 1 << 40  # above the table's index, so that a search repeats whatever came before
REPORT_SECONDS = 0.05
# A search that is no deeper than this and has no deadline ends at once, and needs no watching.
BRIEF_DEPTH = 4


class AlphaBeta(DeepeningSearch[State, Action]):
    """With a hash table, killer moves, history, and a search on to quiet positions. No chance."""

    def __init__(
        self,
        game: Game[State, Action],
        rng: Random | None = None,
        evaluation: Evaluation[State] | None = None,
        *,
        depth: int | None = None,
        seconds: float | None = None,
        quiescence: bool = True,
        ordering: bool = True,
        table: bool = True,
        killers: bool = True,
        history: bool = True,
    ) -> None:
        if not (quiescence or evaluation) and game.provides("evaluate_statically"):
            evaluation = game.evaluate_statically
        super().__init__(game, rng, evaluation, depth=depth, seconds=seconds)
        self.report: Callable[[int], None] = lambda nodes: None
        self.binding = binding = bind(
            game, evaluation, rng or Random(0), 2**INTERPRETED_TABLE_BITS, ordering
        )
        self.kernel = binding.entry(alpha_beta, "search")
        self._boards = binding.new_boards(MAX_DEPTH + MAX_EXTENSION + 1)
        self._root: State | None = None
        self._aids = table, killers, history
        self._last_depth = -MAX_EXTENSION if quiescence else 0
        most_bits = TABLE_BITS if isinstance(binding, CompiledBinding) else INTERPRETED_TABLE_BITS
        self._table = new_array(TableEntry, 2 ** min(most_bits, 8 + 2 * self.max_depth))
        self._frames = binding.new_array(PlyMoves, len(self._boards))
        self.info = binding.new(SearchInfo)
        self.is_proving = False

    def search(self, state: State, depth: int) -> tuple[float, Action]:
        score, action = self.within(state, depth, LOSS, WIN)
        return min(max(score, LOSS), WIN), action

    def within(self, state: State, depth: int, alpha: float, beta: float) -> tuple[float, Action]:
        """The score that `alpha_beta.search` gives in this window, and the action behind it."""
        if state != self._root:
            self._start_afresh(state)
        info = self.info
        info.stop = False
        call = (info, self._boards, self.binding.scratch, 0, depth, alpha, beta)
        is_brief = depth <= BRIEF_DEPTH and self.deadline == math.inf
        score = self.kernel(*call) if is_brief else self._watched(call)
        self.nodes, self.evaluations = info.nodes, info.evaluations
        return score, self.binding.action_of(info.best_move)

    def forget(self) -> None:
        self._root = None

    def _start_afresh(self, state: State) -> None:
        self.binding.load_state(state, self._boards)
        self._root, info = state, self.binding.new(SearchInfo)
        info.me, info.last_depth = self.game.to_move(state), self._last_depth
        info.shuffles_root, info.is_proving = self.rng is not None, self.is_proving
        info.uses_table, info.uses_killers, info.uses_history = self._aids
        info.table, info.frames = self._table, self._frames
        info.nodes, info.evaluations = self.nodes, self.evaluations
        info.salt = signed(self.info.salt + SALT_STEP)
        self.info = info

    def _watched(self, call: tuple[object, ...]) -> float:
        """Search in a thread of its own, so that this one can mind the clock and Ctrl-C."""
        with ThreadPoolExecutor(1) as thread:
            try:
                searching = thread.submit(self.kernel, *call)
                while (left := self.deadline - time.perf_counter()) > 0:
                    if wait([searching], min(left, REPORT_SECONDS)).done:
                        return float(searching.result())
                    self.report(self.info.nodes)
            finally:
                self.info.stop = True
        raise OutOfTimeError
