"""A move without kernels, for when the clock will not wait for them to compile."""

from collections.abc import Sequence

import chess

from plywise.engine.results import Line, Score

CENTIPAWNS = dict(zip(chess.PIECE_TYPES, (100, 300, 300, 500, 900, 0), strict=True))
CHECKMATE = 31_999
CENTRE_BONUS = 10


def guess_line(board: chess.Board, moves: Sequence[chess.Move]) -> Line:
    """The best of `moves` by material after one ply, less what it leaves to be taken."""
    scores = {move: _score_after(board, move) for move in moves}
    move = max(moves, key=scores.__getitem__)
    score = Score(centipawns=scores[move], mate=1 if scores[move] == CHECKMATE else None)
    return Line(moves=(move,), score=score, depth=1, selective_depth=1)


def _score_after(before: chess.Board, move: chess.Move) -> int:
    board, us = before.copy(stack=False), before.turn
    board.push(move)
    if board.is_checkmate():
        return CHECKMATE
    score = worst_loss = 0
    for square, piece in board.piece_map().items():
        value = CENTIPAWNS[piece.piece_type]
        value += CENTRE_BONUS if chess.BB_SQUARES[square] & chess.BB_CENTER else 0
        score += value if piece.color == us else -value
        if piece.color == us and (attackers := board.attackers(not us, square)):
            cheapest = min(
                CENTIPAWNS[board.piece_type_at(each) or chess.KING] for each in attackers
            )
            compensation = cheapest if board.is_attacked_by(us, square) else 0
            worst_loss = max(worst_loss, value - compensation)
    return score - worst_loss
