"""Looking a position up. These few kernels are all of the tables that the search compiles."""

from plywise.engine.board.pieces import (
    BLACK,
    KING,
    NO_PIECE,
    PAWN,
    WHITE,
    Color,
    Piece,
    PieceType,
    color_of,
    opponent_of,
    piece_of,
    type_of,
)
from plywise.engine.board.position import FIFTY_MOVES, Position, king_square, occupancy
from plywise.engine.board.squares import NO_SQUARE, Square, flip_rank
from plywise.engine.endgame.dtm.indexing import NORMALISING, index_under
from plywise.engine.endgame.dtm.values import DRAW, UNKNOWN, Value, plies_to_mate
from plywise.engine.jit import (
    I8,
    Array,
    inline,
    kernel,
    lowest_bit,
    new,
    new_array,
    struct,
    without_lowest_bit,
)

MOST_MEN = 4
PARTNERS = NO_PIECE + 1
SLOTS = KING * PARTNERS


@struct
class Slot:
    is_filled: bool
    values: Array[I8]


@struct
class Tables:
    """The tables that are ready to probe, with one slot for each ending."""

    slots: Array[Slot]


def no_tables() -> Tables:
    tables = new(Tables)
    tables.slots = new_array(Slot, SLOTS)
    return tables


@inline
def slot_of(anchor_type: PieceType, partner: Piece) -> int:
    return anchor_type * PARTNERS + partner


@inline
def look_up(
    tables: Tables,
    turn: Color,
    white_king: Square,
    black_king: Square,
    anchor: Piece,
    anchor_square: Square,
    partner: Piece,
    partner_square: Square,
) -> Value:
    """The value with the kings and one or two men, in any order. The second may be NO_PIECE."""
    if partner < anchor:
        anchor, partner = partner, anchor
        anchor_square, partner_square = partner_square, anchor_square
    if color_of(anchor) == BLACK:
        turn = opponent_of(turn)
        white_king, black_king = flip_rank(black_king), flip_rank(white_king)
        anchor_square, partner_square = flip_rank(anchor_square), flip_rank(partner_square)
        if partner != NO_PIECE:
            partner = piece_of(type_of(partner), opponent_of(color_of(partner)))
    anchor_type = type_of(anchor)
    slot = tables.slots[slot_of(anchor_type, partner)]
    if not slot.is_filled:
        return UNKNOWN
    symmetry = NORMALISING[anchor_type == PAWN][anchor_square]
    index = index_under(
        symmetry, anchor_type, partner, anchor_square, partner_square, turn, white_king, black_king
    )
    return slot.values[index]


@kernel
def probe(tables: Tables, position: Position) -> Value:
    """The value of a position of at most `MOST_MEN` men, whatever its halfmove clock."""
    if position.castling_rooks or position.en_passant != NO_SQUARE:
        return UNKNOWN
    men = occupancy(position) & ~position.by_type[KING]
    if not men:
        return DRAW
    others, first = without_lowest_bit(men), lowest_bit(men)
    second = lowest_bit(others) if others else first
    return look_up(
        tables,
        position.turn,
        king_square(position, WHITE),
        king_square(position, BLACK),
        position.piece_on[first],
        first,
        position.piece_on[second] if others else NO_PIECE,
        second,
    )


@inline
def beats_the_clock(value: Value, halfmove_clock: int) -> bool:
    """Whether the fifty-move rule cannot change a value. A mate on the last ply stands."""
    return value == DRAW or halfmove_clock + plies_to_mate(value) <= FIFTY_MOVES
