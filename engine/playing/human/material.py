"""Material as people count it, in pawns. The search's own values are tuned, and so may change."""

from plywise.engine.board.making import square_captured_on
from plywise.engine.board.moves import Move, origin_of, target_of
from plywise.engine.board.pieces import NO_TYPE, PAWN, Color, PieceType, opponent_of, type_of
from plywise.engine.board.position import Position, attackers_of, is_capture, occupancy
from plywise.engine.board.squares import Bitboard, Square
from plywise.engine.jit import bit, inline, kernel, lowest_bit, table

PAWNS_WORTH = table([1, 3, 3, 5, 9, 100, 0])  # by type; the last is for no piece


@inline
def type_on(position: Position, square: Square) -> PieceType:
    return type_of(position.piece_on[square])


@inline
def cheapest_of(position: Position, squares: Bitboard) -> PieceType:
    """NO_TYPE if there are no pieces."""
    piece_type = PAWN
    while piece_type < NO_TYPE and not squares & position.by_type[piece_type]:
        piece_type += 1
    return piece_type


@inline
def type_taken(position: Position, move: Move) -> PieceType:
    if not is_capture(position, move):
        return NO_TYPE
    return type_on(position, square_captured_on(move, position.turn))


@kernel
def static_exchange(
    position: Position, square: Square, victim: PieceType, taker: Color, occupied: Bitboard
) -> int:
    """Returns what `taker` wins by exchanging on `square`, or 0 if it would rather not begin."""
    attackers = attackers_of(position, square, taker, occupied) & occupied
    if not attackers:
        return 0
    cheapest = cheapest_of(position, attackers)
    rest = occupied ^ bit(lowest_bit(attackers & position.by_type[cheapest]))
    return max(
        PAWNS_WORTH[victim] - static_exchange(position, square, cheapest, opponent_of(taker), rest),
        0,
    )


@inline
def exchange_of(position: Position, move: Move) -> int:
    """What a move wins, or loses, once the captures on its target are over."""
    origin, them = origin_of(move), opponent_of(position.turn)
    rest = occupancy(position) ^ bit(origin)
    lost = static_exchange(position, target_of(move), type_on(position, origin), them, rest)
    return PAWNS_WORTH[type_taken(position, move)] - lost
