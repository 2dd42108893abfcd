"""The line that was played and the better one, side by side."""

import functools
from dataclasses import dataclass

import chess

from plywise.engine.analysis.explanation.gains import outcome
from plywise.engine.analysis.judging import CHANCES_PER_CENTIPAWN, capped_centipawns, chances_lost
from plywise.engine.analysis.material import CLEAR_GAIN, LineStep, steps_of
from plywise.engine.results import Line, Score


@dataclass(frozen=True)
class Comparison:
    board: chess.Board
    """Before the move, with any earlier ones that a repetition could count."""
    move: chess.Move
    best: Line
    reply: Line

    @functools.cached_property
    def played(self) -> list[LineStep]:
        """The move and the reply's line."""
        return steps_of(self.board, [self.move, *self.reply.moves])

    @functools.cached_property
    def better(self) -> list[LineStep]:
        return steps_of(self.board, self.best.moves)

    @property
    def mover(self) -> chess.Color:
        return self.board.turn

    @property
    def san(self) -> str:
        return self.board.san(self.move)

    @property
    def after(self) -> Score:
        """For the mover."""
        return -self.reply.score

    @property
    def fall(self) -> int:
        """In centipawns."""
        return capped_centipawns(self.best.score) - capped_centipawns(self.after)

    @functools.cached_property
    def is_tactical(self) -> bool:
        """Whether the lines end so far apart in material that no quiet reason can be the point."""
        return outcome(self.better, self.mover) - outcome(self.played, self.mover) >= CLEAR_GAIN

    @property
    def harm(self) -> float:
        """The fall that would cost as much in a level game. Small things swing a large score."""
        return chances_lost(self.best.score, self.after) / CHANCES_PER_CENTIPAWN
