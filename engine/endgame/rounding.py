"""Settles Syzygy distances that a file has rounded, where the last ply decides the game.

Such a file counts in moves, so its distance is right or one ply short. Following the lines that
take just that long shows which.
"""

from collections.abc import Callable, Hashable

import chess

from plywise.engine.endgame.syzygy import Syzygy

MOST_POSITIONS = 300_000  # some seconds of probing


class UnsettledError(Exception):
    """There are too many lines, time ran out, or a table is missing."""


def placement_of(board: chess.Board) -> Hashable:
    """Tells apart the positions between two resets of the count."""
    pieces = board.kings, board.queens, board.rooks, board.bishops, board.knights
    return board.turn, *board.occupied_co, *pieces


class ExactDistances:
    def __init__(self, tables: Syzygy, is_late: Callable[[], bool]) -> None:
        self._tables, self._is_late = tables, is_late
        self._distances: dict[Hashable, tuple[int, bool]] = {}

    def resets_within(self, board: chess.Board, plies: int) -> bool | None:
        """Whether the winner forces a capture, pawn move or mate so soon. None if unsettled."""
        try:
            return self._is_within(board.copy(stack=False), plies, None)
        except UnsettledError:
            return None

    def _is_within(self, board: chess.Board, plies: int, mover_wins: bool | None) -> bool:
        """As `resets_within`, and false if the result is not the one that `mover_wins` expects."""
        key = placement_of(board)
        dtz, is_rounded = self._distances.get(key) or self._probe(board)
        if not dtz or mover_wins == (dtz < 0):
            self._distances[key] = dtz, is_rounded
            return False
        if is_rounded and abs(dtz) == plies:
            if not self._moves_are_within(board, plies, dtz > 0):
                dtz += 1 if dtz > 0 else -1
            is_rounded = False
        self._distances[key] = dtz, is_rounded
        return abs(dtz) <= plies

    def _moves_are_within(self, board: chess.Board, plies: int, mover_wins: bool) -> bool:
        """The winner needs one such move, and the loser must have no other."""
        for move in list(board.legal_moves):
            if board.is_zeroing(move):
                continue  # the loser's ends the count, and a winning one leaves nothing rounded
            board.push(move)
            is_within = board.is_checkmate() or self._is_within(board, plies - 1, not mover_wins)
            board.pop()
            if is_within == mover_wins:
                return is_within
        return not mover_wins

    def _probe(self, board: chess.Board) -> tuple[int, bool]:
        must_stop = len(self._distances) >= MOST_POSITIONS or self._is_late()
        if must_stop or (answer := self._tables.rounded_dtz(board)) is None:
            raise UnsettledError
        return answer
