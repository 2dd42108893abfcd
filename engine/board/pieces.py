"""Colours, piece types, and pieces, which are a type and a colour in one number."""

from plywise.engine.jit import inline

Color = int
PieceType = int
Piece = int

WHITE, BLACK = 0, 1
COLORS = 2

PAWN, KNIGHT, BISHOP, ROOK, QUEEN, KING, NO_TYPE = range(7)
PIECE_TYPES = 6

PIECES = PIECE_TYPES * COLORS
NO_PIECE = NO_TYPE * COLORS
PIECE_LETTERS = "PpNnBbRrQqKk"


@inline
def opponent_of(color: Color) -> Color:
    return color ^ 1


@inline
def piece_of(piece_type: PieceType, color: Color) -> Piece:
    return piece_type * COLORS + color


@inline
def type_of(piece: Piece) -> PieceType:
    return piece >> 1


@inline
def color_of(piece: Piece) -> Color:
    return piece & 1
