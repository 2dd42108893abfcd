"""Which squares are unsafe for the side to move, and from which it would give check."""

from plywise.engine.board.attacks import (
    KING_ATTACKS,
    PAWN_ATTACKS,
    attacks_of,
    attacks_of_pawns,
)
from plywise.engine.board.moves import Move, origin_of, target_of
from plywise.engine.board.pieces import (
    BISHOP,
    KNIGHT,
    PAWN,
    QUEEN,
    ROOK,
    PieceType,
    opponent_of,
    type_of,
)
from plywise.engine.board.position import Position, king_square, occupancy, pieces
from plywise.engine.board.squares import Bitboard, contains
from plywise.engine.jit import inline, kernel, lowest_bit, without_lowest_bit
from plywise.engine.search import tunables
from plywise.engine.search.state import Threats


@kernel
def find_threats(position: Position, threats: Threats) -> None:
    us, them, occupied = position.turn, opponent_of(position.turn), occupancy(position)
    attacked = attacks_of_pawns(pieces(position, PAWN, them), them)
    threats.by_cheaper[KNIGHT] = threats.by_cheaper[BISHOP] = attacked
    attacked |= _attacked_by_their(position, KNIGHT) | _attacked_by_their(position, BISHOP)
    threats.by_cheaper[ROOK] = attacked
    attacked |= _attacked_by_their(position, ROOK)
    threats.by_cheaper[QUEEN] = attacked
    king = king_square(position, them)
    threats.attacked = attacked | _attacked_by_their(position, QUEEN) | KING_ATTACKS[king]

    threats.checking[PAWN] = PAWN_ATTACKS[them][king]
    threats.checking[KNIGHT] = attacks_of(KNIGHT, king, occupied)
    threats.checking[BISHOP] = attacks_of(BISHOP, king, occupied)
    threats.checking[ROOK] = attacks_of(ROOK, king, occupied)
    threats.checking[QUEEN] = threats.checking[BISHOP] | threats.checking[ROOK]

    endangered = 0
    for piece_type in range(KNIGHT, QUEEN + 1):
        endangered |= pieces(position, piece_type, us) & threats.by_cheaper[piece_type]
    threats.endangered = endangered


@inline
def _attacked_by_their(position: Position, piece_type: PieceType) -> Bitboard:
    remaining, attacked = pieces(position, piece_type, opponent_of(position.turn)), 0
    while remaining:
        attacked |= attacks_of(piece_type, lowest_bit(remaining), occupancy(position))
        remaining = without_lowest_bit(remaining)
    return attacked


@inline
def gives_direct_check(position: Position, threats: Threats, move: Move) -> bool:
    return contains(threats.checking[type_of(position.piece_on[origin_of(move)])], target_of(move))


@inline
def tactical_merit(position: Position, threats: Threats, move: Move) -> int:
    """For a quiet move: fleeing a cheaper piece is good, meeting one is bad, a safe check good."""
    origin, target = origin_of(move), target_of(move)
    mover = type_of(position.piece_on[origin])
    unsafe = threats.by_cheaper[mover]
    escapes = int(contains(unsafe, origin)) - int(contains(unsafe, target))
    merit = tunables.ESCAPE_MERITS[mover] * escapes
    return merit + tunables.SAFE_CHECK_MERIT * contains(
        threats.checking[mover] & ~threats.attacked, target
    )
