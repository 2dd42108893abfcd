"""What the endgame tables say of a position, in a few words."""

from collections.abc import Callable

import chess

from plywise.engine.endgame.dtm.values import moves_to_mate
from plywise.engine.endgame.ranking import Outcome
from plywise.engine.endgame.tablebases import Tablebases
from plywise.engine.playing.preparation import SYZYGY, begin_preparing
from plywise.engine.rules import side_name
from plywise.engine.settings import Settings


class TableResults:
    def __init__(self, settings: Settings, warn: Callable[[str], object]) -> None:
        self._tablebases = Tablebases(settings, warn)
        if self._tablebases.syzygy.most_men:
            begin_preparing(SYZYGY).result()
            self._tablebases.is_syzygy_compiled = True

    def result_of(self, board: chess.Board) -> str:
        """Empty where they say nothing."""
        moves = list(board.legal_moves)
        if not (
            ranking := moves
            and self._tablebases.rank_root_moves(board.copy(), moves, 1, lambda: False)
        ):
            return ""
        if ranking.result == Outcome.DRAW:
            return "Tables: a draw"
        winner = side_name(board.turn if ranking.result > Outcome.DRAW else not board.turn)
        if ranking.result in (Outcome.UNSURE_WIN, Outcome.UNSURE_LOSS):
            return f"Tables: {winner} wins, but for the fifty-move rule"
        mate = ranking.solutions and moves_to_mate(ranking.solutions[0].value)
        return f"Tables: {winner} mates in {abs(mate)}" if mate else f"Tables: {winner} wins"
