"""Who judges the positions: an `Engine`, or another program dressed as one."""

from collections.abc import Callable
from typing import Protocol

import chess

from plywise.engine.limits import Limits
from plywise.engine.results import Result, Score
from plywise.engine.search.scores import MATE

CHECKMATED = Score(centipawns=-MATE, mate=0, wdl=(0, 0, 1000))
DRAWN = Score(centipawns=0)


class Analyst(Protocol):
    def new_game(self) -> None:
        """Forget all that earlier searches learned."""

    def analyse(
        self,
        board: chess.Board,
        limits: Limits,
        *,
        on_progress: Callable[[Result], None] | None = None,
    ) -> Result:
        """Search at full strength."""


def plies_to_mate(mate: int) -> int:
    """
    >>> plies_to_mate(3), plies_to_mate(-3)
    (5, 6)
    """
    return 2 * mate - 1 if mate > 0 else -2 * mate


def mate_score(mate: int) -> Score:
    """The score of mating in so many moves, or of being mated if that is 0 or less."""
    if mate > 0:
        return Score(centipawns=MATE - plies_to_mate(mate), mate=mate, wdl=CHECKMATED.wdl[::-1])
    return Score(centipawns=plies_to_mate(mate) - MATE, mate=mate, wdl=CHECKMATED.wdl)


def for_white(score: Score, turn: chess.Color) -> Score:
    return score if turn == chess.WHITE else -score
