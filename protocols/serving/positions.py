"""Positions and moves as hosts write them, in either protocol."""

import chess

from plywise.engine.rules import read_fen

NULL_MOVES = ("0000", "@@@@", "--")


def set_up(fen: str, chess960: bool) -> chess.Board:
    board = read_fen(fen, chess960=chess960 or None)
    # A FEN may name the rooks' files in ordinary chess too, where the host expects e1g1.
    board.chess960 = chess960 or board.has_chess960_castling_rights()
    return board


def read_move(board: chess.Board, text: str) -> chess.Move | None:
    """A move in coordinates; None unless it is legal. Analysts may pass, except in check."""
    if text in NULL_MOVES:
        return None if board.is_check() else chess.Move.null()
    try:
        return board.parse_uci(text.lower()) or None
    except ValueError:
        return None
