"""What separates a position from the one that an accumulator was last computed for."""

from plywise.engine.board.pieces import PIECES, Piece, color_of, type_of
from plywise.engine.board.position import Position, pieces
from plywise.engine.board.squares import SQUARES, Bitboard, Square
from plywise.engine.jit import (
    I32,
    Array,
    array,
    inline,
    kernel,
    lowest_bit,
    struct,
    without_lowest_bit,
)


@struct
class Placement:
    by_piece: Array[Bitboard] = array(PIECES)


@struct
class Changes:
    """Pieces on squares: first those that have arrived, then those that have left."""

    arrived: int
    count: int
    items: Array[I32] = array(2 * SQUARES)


@inline
def changed_piece(changes: Changes, index: int) -> Piece:
    return changes.items[index] // SQUARES


@inline
def changed_square(changes: Changes, index: int) -> Square:
    return changes.items[index] % SQUARES


@kernel
def find_changes(known: Placement, position: Position, changes: Changes) -> None:
    """List the differences, and bring `known` up to date."""
    changes.count = 0
    for piece in range(PIECES):
        now = pieces(position, type_of(piece), color_of(piece))
        _list_squares(changes, piece, now & ~known.by_piece[piece])
    changes.arrived = changes.count
    for piece in range(PIECES):
        now = pieces(position, type_of(piece), color_of(piece))
        _list_squares(changes, piece, known.by_piece[piece] & ~now)
        known.by_piece[piece] = now


@inline
def _list_squares(changes: Changes, piece: Piece, squares: Bitboard) -> None:
    while squares:
        changes.items[changes.count] = piece * SQUARES + lowest_bit(squares)
        changes.count += 1
        squares = without_lowest_bit(squares)
