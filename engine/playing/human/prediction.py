"""What a person of some rating would play: the policy, for python-chess's boards."""

from collections.abc import Sequence

import chess
import numpy as np
from numpy.typing import NDArray

from plywise.engine.board.conversion import decode_move
from plywise.engine.errors import PositionError
from plywise.engine.jit import new
from plywise.engine.playing.human.decisions import RatedGame, decisions_in, score_decisions
from plywise.engine.playing.human.look_ahead import new_shallow_search
from plywise.engine.playing.human.network import ForwardPass, find_chances
from plywise.engine.playing.human.policy import Policy
from plywise.engine.playing.human.recent_moves import RECENT_PLIES
from plywise.engine.rules import check_playable

KERNELS = (score_decisions, find_chances)


class PolicyPredictor:
    """For one thread at a time. Boards must be playable, and bring the moves that led to them."""

    def __init__(self, policy: Policy) -> None:
        self.policy, self._search, self._forward = policy, new_shallow_search(), new(ForwardPass)

    def chances(self, board: chess.Board, rating: float) -> dict[chess.Move, float]:
        """Of each legal move, the likeliest first."""
        moves, (chances,) = self.table(board, [rating])
        return dict(sorted(zip(moves, chances.tolist(), strict=True), key=lambda each: -each[1]))

    def table(
        self, board: chess.Board, ratings: Sequence[float]
    ) -> tuple[list[chess.Move], NDArray[np.float64]]:
        """The legal moves, and their chances in a row for each of `ratings`."""
        start, recent = _recent_past(board)
        decisions = decisions_in([RatedGame.of(start, recent, {len(recent): 0})], self._search)
        (row,) = decisions.rows
        moves = [decode_move(move, chess960=board.chess960) for move in decisions.moves_at(row)]
        return moves, self.policy.chances(self._forward, decisions, row, ratings)


def _recent_past(board: chess.Board) -> tuple[chess.Board, list[chess.Move]]:
    """A start and the legal moves from it to `board`. A history that is not so is forgotten."""
    recent = board.copy(stack=RECENT_PLIES)
    start, replayed, unknown = recent.root(), recent.root(), board.copy(stack=False)
    if not recent.move_stack:
        return unknown, []
    try:
        check_playable(start)
    except PositionError:
        return unknown, []
    for move in recent.move_stack:
        if not replayed.is_legal(move):
            return unknown, []
        replayed.push(move)
    return (start, recent.move_stack) if replayed == board else (unknown, [])
