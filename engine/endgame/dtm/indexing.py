"""Where a position lies in its table.

Besides the kings there is an anchor, the lowest man from pawn to queen, and perhaps a partner.
Colours are swapped to make the anchor White's. The board is then mirrored to bring a pawn anchor
onto files a to d, and any other into the triangle a1-d1-d4. An index is made of, in this order,
the anchor's place, the partner's square, the side to move, White's king and Black's king.
"""

import chess

from plywise.engine.board.pieces import COLORS, NO_PIECE, PAWN, Color, Piece, PieceType
from plywise.engine.board.squares import FILES, RANKS, SQUARES, Square
from plywise.engine.jit import U8, grid, inline, table

# A symmetry is a set of these, applied in this order.
Symmetry = int
FLIP_FILES, FLIP_RANKS, TRANSPOSE = 1, 2, 4
SYMMETRIES = 8

BLOCK = COLORS * SQUARES * SQUARES  # the positions that differ only in kings and side to move

_QUEENSIDE, _LOWER_HALF = range(FILES // 2), range(RANKS // 2)
_TRIANGLE = [chess.square(f, r) for r in _LOWER_HALF for f in _QUEENSIDE if r <= f]
_PAWN_HALF = [chess.square(f, r) for r in range(1, RANKS - 1) for f in _QUEENSIDE]


def anchor_squares(anchor_type: PieceType) -> list[Square]:
    return _PAWN_HALF if anchor_type == PAWN else _TRIANGLE


def _image(symmetry: Symmetry, square: Square) -> Square:
    rank, file = divmod(square, FILES)
    if symmetry & FLIP_FILES:
        file = FILES - 1 - file
    if symmetry & FLIP_RANKS:
        rank = RANKS - 1 - rank
    return chess.square(rank, file) if symmetry & TRANSPOSE else chess.square(file, rank)


def _first_symmetry_into(region: list[Square], square: Square) -> Symmetry:
    return next((s for s in range(SYMMETRIES) if _image(s, square) in region), 0)


IMAGES = grid([[_image(s, square) for square in chess.SQUARES] for s in range(SYMMETRIES)], U8)
# Both by whether the anchor is a pawn, then by its square.
_REGIONS = (_TRIANGLE, _PAWN_HALF)
NORMALISING = grid([[_first_symmetry_into(r, s) for s in chess.SQUARES] for r in _REGIONS], U8)
PLACES = grid([[r.index(s) if s in r else 0 for s in chess.SQUARES] for r in _REGIONS], U8)
TRIANGLE = table(_TRIANGLE, U8)
PAWN_HALF = table(_PAWN_HALF, U8)


@inline
def partner_squares(partner: Piece) -> int:
    """How many squares the index keeps for the partner."""
    return 1 if partner == NO_PIECE else SQUARES


@inline
def index_under(
    symmetry: Symmetry,
    anchor_type: PieceType,
    partner: Piece,
    anchor_square: Square,
    partner_square: Square,
    turn: Color,
    white_king: Square,
    black_king: Square,
) -> int:
    """The index of the position's image. The symmetry must bring the anchor into its region."""
    image = IMAGES[symmetry]
    block = PLACES[anchor_type == PAWN][image[anchor_square]]
    if partner != NO_PIECE:
        block = block * SQUARES + image[partner_square]
    return ((block * COLORS + turn) * SQUARES + image[white_king]) * SQUARES + image[black_king]


@inline
def anchor_square_at(index: int, anchor_type: PieceType, partner: Piece) -> Square:
    place = index // BLOCK if partner == NO_PIECE else index // BLOCK // SQUARES
    return PAWN_HALF[place] if anchor_type == PAWN else TRIANGLE[place]


@inline
def partner_square_at(index: int) -> Square:
    """Meaningless where there is no partner."""
    return index // BLOCK % SQUARES


@inline
def turn_at(index: int) -> Color:
    return index // (SQUARES * SQUARES) % COLORS


@inline
def white_king_at(index: int) -> Square:
    return index // SQUARES % SQUARES


@inline
def black_king_at(index: int) -> Square:
    return index % SQUARES
