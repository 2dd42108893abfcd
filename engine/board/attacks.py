"""The squares that each piece attacks.

Sliders use kindergarten bitboards: a multiplication gathers the occupancy of one line into six
bits, which index a table. The tables take 8 KB, so they leave the cache to the network.
"""

import chess

from plywise.engine.board.pieces import BISHOP, KNIGHT, QUEEN, ROOK, Color, PieceType
from plywise.engine.board.squares import (
    FILE_A,
    FILE_B,
    FILES,
    RANK_SQUARES,
    RANKS,
    SQUARES,
    Bitboard,
    Square,
    east,
    file_of,
    forward,
    rank_of,
    west,
)
from plywise.engine.jit import grid, inline, mul, shl, shr, table

# A slider reaches a line's end squares whether or not they are occupied, so six bits suffice.
INNER_SQUARES = 6
PATTERNS = 2**INNER_SQUARES
GATHERED_SHIFT = SQUARES - INNER_SQUARES
GATHER_FILES = FILE_B
GATHER_RANKS = chess.ray(chess.C2, chess.H7) & ~chess.BB_B1  # lands them in reverse order


def _reach(start: int, pattern: int) -> list[int]:
    """The places on a line of eight that a slider at `start` attacks."""
    reached = []
    for ahead in (range(start + 1, FILES), range(start - 1, -1, -1)):
        for place in ahead:
            reached.append(place)
            if pattern << 1 & 1 << place:
                break
    return reached


def _diagonal(square: Square, slope: int) -> Bitboard:
    rank, file = divmod(square, FILES)
    crossings = [(rank + slope * (other - file), other) for other in range(FILES)]
    return sum(1 << r * FILES + f for r, f in crossings if 0 <= r < RANKS)


_REACH = [[_reach(start, pattern) for pattern in range(PATTERNS)] for start in range(FILES)]
FILES_REACHED = grid([[sum(FILE_A << file for file in r) for r in row] for row in _REACH])
FILE_A_REACHED = grid(
    [[sum(chess.BB_A8 >> FILES * place for place in r) for r in row] for row in reversed(_REACH)]
)
RISING_DIAGONAL = table([_diagonal(square, 1) for square in range(SQUARES)])
FALLING_DIAGONAL = table([_diagonal(square, -1) for square in range(SQUARES)])

KNIGHT_ATTACKS = table(chess.BB_KNIGHT_ATTACKS)
KING_ATTACKS = table(chess.BB_KING_ATTACKS)
PAWN_ATTACKS = grid([chess.BB_PAWN_ATTACKS[chess.WHITE], chess.BB_PAWN_ATTACKS[chess.BLACK]])
# The whole line through two squares, and the squares strictly between them; empty if unaligned.
LINE = grid(chess.BB_RAYS)
BETWEEN = grid([[chess.between(a, b) for b in chess.SQUARES] for a in chess.SQUARES])


@inline
def _attacks_across_files(line: Bitboard, square: Square, occupied: Bitboard) -> Bitboard:
    pattern = shr(mul(occupied & line, GATHER_FILES), GATHERED_SHIFT)
    return FILES_REACHED[file_of(square)][pattern] & line


@inline
def bishop_attacks(square: Square, occupied: Bitboard) -> Bitboard:
    rising = _attacks_across_files(RISING_DIAGONAL[square], square, occupied)
    return rising | _attacks_across_files(FALLING_DIAGONAL[square], square, occupied)


@inline
def rook_attacks(square: Square, occupied: Bitboard) -> Bitboard:
    file, rank = file_of(square), rank_of(square)
    pattern = shr(mul(shr(occupied, file) & FILE_A, GATHER_RANKS), GATHERED_SHIFT)
    along_file = shl(FILE_A_REACHED[rank][pattern], file)
    return along_file | _attacks_across_files(RANK_SQUARES[rank], square, occupied)


@inline
def attacks_of(piece_type: PieceType, square: Square, occupied: Bitboard) -> Bitboard:
    """For any piece but a pawn."""
    if piece_type == KNIGHT:
        return KNIGHT_ATTACKS[square]
    if piece_type == BISHOP:
        return bishop_attacks(square, occupied)
    if piece_type == ROOK:
        return rook_attacks(square, occupied)
    if piece_type == QUEEN:
        return bishop_attacks(square, occupied) | rook_attacks(square, occupied)
    return KING_ATTACKS[square]


@inline
def attacks_of_pawns(pawns: Bitboard, color: Color) -> Bitboard:
    return forward(east(pawns) | west(pawns), color)
