"""A position, and the questions that can be asked of it."""

from plywise.engine.board.attacks import (
    BETWEEN,
    KING_ATTACKS,
    KNIGHT_ATTACKS,
    PAWN_ATTACKS,
    bishop_attacks,
    rook_attacks,
)
from plywise.engine.board.moves import EN_PASSANT, Move, is_promotion, kind_of, target_of
from plywise.engine.board.pieces import (
    BISHOP,
    BLACK,
    COLORS,
    KING,
    KNIGHT,
    PAWN,
    PIECE_TYPES,
    QUEEN,
    ROOK,
    WHITE,
    Color,
    PieceType,
    opponent_of,
)
from plywise.engine.board.squares import (
    LIGHT_SQUARES,
    SQUARES,
    Bitboard,
    Square,
    contains,
    has_several,
)
from plywise.engine.jit import (
    U8,
    Array,
    array,
    inline,
    lowest_bit,
    struct,
    without_lowest_bit,
)

FIFTY_MOVES = 100  # in plies


@struct
class Position:
    """A move is made on a copy, so taking it back is returning to the original."""

    by_type: Array[Bitboard] = array(PIECE_TYPES)
    by_color: Array[Bitboard] = array(COLORS)
    piece_on: Array[U8] = array(SQUARES)
    turn: Color
    castling_rooks: Bitboard
    en_passant: Square  # set only when the capture is legal, so that repetitions are exact
    halfmove_clock: int
    key: int
    pawn_key: int
    non_pawn_keys: Array[int] = array(COLORS)
    checkers: Bitboard
    pinned: Bitboard  # of the side to move


@inline
def occupancy(position: Position) -> Bitboard:
    return position.by_color[WHITE] | position.by_color[BLACK]


@inline
def pieces(position: Position, piece_type: PieceType, color: Color) -> Bitboard:
    return position.by_type[piece_type] & position.by_color[color]


@inline
def king_square(position: Position, color: Color) -> Square:
    return lowest_bit(pieces(position, KING, color))


@inline
def diagonal_sliders(position: Position) -> Bitboard:
    return position.by_type[BISHOP] | position.by_type[QUEEN]


@inline
def straight_sliders(position: Position) -> Bitboard:
    return position.by_type[ROOK] | position.by_type[QUEEN]


@inline
def has_piece_besides_pawns(position: Position, color: Color) -> bool:
    return position.by_color[color] & ~(position.by_type[PAWN] | position.by_type[KING]) != 0


@inline
def is_capture(position: Position, move: Move) -> bool:
    theirs = position.by_color[opponent_of(position.turn)]
    return contains(theirs, target_of(move)) or kind_of(move) == EN_PASSANT


@inline
def is_quiet(position: Position, move: Move) -> bool:
    return not (is_capture(position, move) or is_promotion(move))


@inline
def attackers_of(position: Position, square: Square, color: Color, occupied: Bitboard) -> Bitboard:
    """The pieces of `color` that would attack `square` if only `occupied` blocked them."""
    return position.by_color[color] & (
        PAWN_ATTACKS[opponent_of(color)][square] & position.by_type[PAWN]
        | KNIGHT_ATTACKS[square] & position.by_type[KNIGHT]
        | KING_ATTACKS[square] & position.by_type[KING]
        | bishop_attacks(square, occupied) & diagonal_sliders(position)
        | rook_attacks(square, occupied) & straight_sliders(position)
    )


@inline
def find_checks_and_pins(position: Position) -> None:
    us, them = position.turn, opponent_of(position.turn)
    king, theirs = king_square(position, us), position.by_color[them]
    checkers = theirs & (
        PAWN_ATTACKS[us][king] & position.by_type[PAWN]
        | KNIGHT_ATTACKS[king] & position.by_type[KNIGHT]
    )
    # Sliders that would attack the king if our own pieces were not there.
    snipers = theirs & (
        bishop_attacks(king, theirs) & diagonal_sliders(position)
        | rook_attacks(king, theirs) & straight_sliders(position)
    )
    pinned = 0
    while snipers:
        others = without_lowest_bit(snipers)
        shield = BETWEEN[king][lowest_bit(snipers)] & position.by_color[us]
        if not shield:
            checkers |= snipers ^ others
        elif not has_several(shield):
            pinned |= shield
        snipers = others
    position.checkers = checkers
    position.pinned = pinned


@inline
def has_insufficient_material(position: Position) -> bool:
    """Whether neither side could ever mate: one minor piece, or bishops on one colour."""
    if position.by_type[PAWN] | straight_sliders(position):
        return False
    knights, bishops = position.by_type[KNIGHT], position.by_type[BISHOP]
    if knights:
        return not has_several(knights | bishops)
    return bishops & LIGHT_SQUARES == 0 or bishops & ~LIGHT_SQUARES == 0
