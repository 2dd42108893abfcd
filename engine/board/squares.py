"""Squares, from a1 = 0 to h8 = 63, and bitboards: sets of squares, one bit each."""

import chess

from plywise.engine.board.pieces import WHITE, Color
from plywise.engine.jit import bit, inline, shl, shr, signed, table, without_lowest_bit

Square = int
Bitboard = int

SQUARES = 64
NO_SQUARE = 64
FILES = RANKS = 8

EVERYWHERE = signed(chess.BB_ALL)
FILE_A, FILE_B, FILE_H = map(signed, (chess.BB_FILE_A, chess.BB_FILE_B, chess.BB_FILE_H))
BACK_RANKS = signed(chess.BB_BACKRANKS)
LIGHT_SQUARES = signed(chess.BB_LIGHT_SQUARES)
FILE_SQUARES = table(chess.BB_FILES)
RANK_SQUARES = table(chess.BB_RANKS)


@inline
def file_of(square: Square) -> int:
    return square & 7


@inline
def rank_of(square: Square) -> int:
    return square >> 3


@inline
def square_at(file: int, rank: int) -> Square:
    return rank * FILES + file


@inline
def flip_rank(square: Square) -> Square:
    return square ^ 56


@inline
def flip_file(square: Square) -> Square:
    return square ^ 7


@inline
def seen_by(color: Color, square: Square) -> Square:
    """The square as if `color` played up the board."""
    return square if color == WHITE else flip_rank(square)


@inline
def pawn_step(color: Color) -> int:
    return FILES if color == WHITE else -FILES


@inline
def contains(squares: Bitboard, square: Square) -> bool:
    return squares & bit(square) != 0


@inline
def has_several(squares: Bitboard) -> bool:
    return without_lowest_bit(squares) != 0


@inline
def forward(squares: Bitboard, color: Color) -> Bitboard:
    return shl(squares, FILES) if color == WHITE else shr(squares, FILES)


@inline
def east(squares: Bitboard) -> Bitboard:
    return shl(squares & ~FILE_H, 1)


@inline
def west(squares: Bitboard) -> Bitboard:
    return shr(squares & ~FILE_A, 1)


@inline
def distance(one: Square, other: Square) -> int:
    """In king moves."""
    return max(abs(file_of(one) - file_of(other)), abs(rank_of(one) - rank_of(other)))
