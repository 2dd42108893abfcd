"""A position and a move as the numbers that Polyglot books store."""

import chess
import chess.polyglot

SQUARES = 64

key_of = chess.polyglot.zobrist_hash


def packed(board: chess.Board, move: chess.Move) -> int:
    """A move as Polyglot stores it, where a castling king lands on its rook."""
    if board.is_castling(move):
        move = chess.Move.from_uci(board.uci(move, chess960=True))
    promotion = move.promotion - chess.PAWN if move.promotion else 0
    return (promotion * SQUARES + move.from_square) * SQUARES + move.to_square
