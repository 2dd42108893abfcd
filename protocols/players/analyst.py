"""Another engine's program, answering as `Engine.analyse` does."""

import contextlib
from collections.abc import Callable, Iterator

import chess

from plywise.engine.analysis.analyst import CHECKMATED, DRAWN, mate_score
from plywise.engine.results import Line, Result, Score
from plywise.engine.search.limits import Limits
from plywise.protocols.arena.clock import MoveLimits
from plywise.protocols.players.engine_spec import EngineSpec
from plywise.protocols.players.faults import EngineError
from plywise.protocols.players.launch import launch, prepare
from plywise.protocols.players.player import Thought, Turn


class ProgramAnalyst:
    """It gives one line and no node count, and heeds the limits on time, depth and nodes."""

    def __init__(self, spec: EngineSpec) -> None:
        prepare(spec)
        self._player = launch(spec)
        self.name = self._player.name

    def new_game(self) -> None:
        self._player.new_game()

    def analyse(
        self,
        board: chess.Board,
        limits: Limits,
        *,
        on_progress: Callable[[Result], None] | None = None,
    ) -> Result:
        if not any(board.legal_moves):
            return Result(lines=(Line(moves=(), score=CHECKMATED if board.is_check() else DRAWN),))
        if board.chess960 != self._player.chess960:
            self._player.close()
            self._player = launch(self._player.spec, chess960=board.chess960)
            self._player.new_game()
        if not all(board.move_stack):  # no protocol has a null move
            board = board.copy(stack=False)

        def report(thought: Thought) -> None:
            if on_progress and thought.score is not None and thought.line:
                on_progress(Result(lines=(_line_of(board, thought),)))

        move_limits = MoveLimits(move_time=limits.seconds, nodes=limits.nodes, depth=limits.depth)
        reply = self._player.play(
            Turn(board, move_limits, on_thought=report if on_progress else None)
        )
        if reply.thought.score is None:
            raise EngineError(f"{self.name} gives no score for {board.fen()}: is its book on?")
        return Result(lines=(_line_of(board, reply.thought, reply.move),), seconds=reply.seconds)

    def close(self) -> None:
        self._player.close()


def _line_of(board: chess.Board, thought: Thought, chosen: chess.Move | None = None) -> Line:
    assert thought.score is not None
    moves = tuple(_legal_start(board.copy(stack=False), thought.line))
    if chosen and moves[:1] != (chosen,):
        moves = (chosen,)
    mate = thought.score.mate()
    score = Score(centipawns=thought.score.score() or 0) if mate is None else mate_score(mate)
    return Line(moves=moves, score=score, depth=thought.depth or 0)


def _legal_start(board: chess.Board, words: tuple[str, ...]) -> Iterator[chess.Move]:
    with contextlib.suppress(ValueError):
        for word in words:
            if not word.endswith("."):  # XBoard engines may number their moves
                if not (move := board.push_san(word)):
                    return
                yield move
