"""Another engine's program, kept running for a person: as an opponent, or to analyse."""

import dataclasses
from collections.abc import Callable

import chess

from plywise.engine.analysis.analyst import CHECKMATED, DRAWN
from plywise.engine.limits import Limits
from plywise.engine.results import Line, Result
from plywise.protocols.arena.clock import MoveLimits
from plywise.protocols.arena.engine_spec import EngineSpec
from plywise.protocols.arena.players.builds import build_of
from plywise.protocols.arena.players.faults import EngineError
from plywise.protocols.arena.players.launch import launch
from plywise.protocols.arena.players.player import Turn
from plywise.protocols.arena.players.reports import UNSCORED


class OtherProgram:
    """Started again if it has failed, or if the game changes to or from Chess960."""

    def __init__(self, spec: EngineSpec, chess960: bool = False) -> None:
        self._spec = spec
        self._start(chess960)

    @property
    def name(self) -> str:
        return self._player.name

    @property
    def build(self) -> str:
        return build_of(self._player)

    def new_game(self) -> None:
        if self._has_searched and not self._player.is_reusable:
            self._player.close()
            self._start(self._player.chess960)
        else:
            self._player.new_game()

    def play(self, turn: Turn) -> Result:
        """Limits of the program's own replace the turn's, except for a clock."""
        own = dataclasses.replace(self._spec.limits, time_control=None)
        if turn.clock:
            limits = dataclasses.replace(turn.limits, nodes=own.nodes, depth=own.depth)
        else:
            limits = turn.limits if own == MoveLimits() else own
        return self._search(dataclasses.replace(turn, limits=limits))

    def analyse(
        self,
        board: chess.Board,
        limits: Limits,
        *,
        on_progress: Callable[[Result], None] | None = None,
    ) -> Result:
        """As `Engine.analyse`, but with one line, and limits on time, depth and nodes only."""
        if not any(board.legal_moves):
            return Result(lines=(Line(moves=(), score=CHECKMATED if board.is_check() else DRAWN),))
        if not all(board.move_stack):  # no protocol has a null move
            board = board.copy(stack=False)
        move_limits = MoveLimits(move_time=limits.seconds, nodes=limits.nodes, depth=limits.depth)
        result = self._search(Turn(board, move_limits, on_progress=on_progress))
        if result.source == UNSCORED:
            raise EngineError(f"{self.name} gives no score for {board.fen()}: is its book on?")
        return result

    def move_now(self) -> None:
        self._player.move_now()

    def close(self) -> None:
        self._player.close()

    def _search(self, turn: Turn) -> Result:
        if not self._player.process.is_running or turn.board.chess960 != self._player.chess960:
            self._player.close()
            self._start(turn.board.chess960)
        self._has_searched = True
        try:
            return self._player.play(turn)
        except EngineError:
            self._player.process.kill()
            raise

    def _start(self, chess960: bool) -> None:
        self._player = launch(self._spec, chess960=chess960)
        self._has_searched = False
        self._player.new_game()
