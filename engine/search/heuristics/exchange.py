"""Static exchange evaluation: what a move wins if both sides keep capturing on its target."""

from plywise.engine.board.attacks import bishop_attacks, rook_attacks
from plywise.engine.board.making import square_captured_on
from plywise.engine.board.moves import (
    CASTLING,
    Move,
    is_promotion,
    kind_of,
    origin_of,
    promoted_type,
    target_of,
)
from plywise.engine.board.pieces import BLACK, KING, PAWN, WHITE, PieceType, opponent_of, type_of
from plywise.engine.board.position import (
    Position,
    attackers_of,
    diagonal_sliders,
    occupancy,
    straight_sliders,
)
from plywise.engine.jit import bit, inline, kernel, lowest_bit
from plywise.engine.search import tunables

VALUE = tunables.EXCHANGE_VALUES


@inline
def victim_of(position: Position, move: Move) -> PieceType:
    """For any move but castling. NO_TYPE if it captures nothing."""
    return type_of(position.piece_on[square_captured_on(move, position.turn)])


@inline
def immediate_gain(position: Position, move: Move) -> int:
    gain = VALUE[victim_of(position, move)]
    return gain + VALUE[promoted_type(move)] - VALUE[PAWN] if is_promotion(move) else gain


@kernel
def gains_at_least(position: Position, move: Move, threshold: int) -> bool:
    if kind_of(move) == CASTLING:
        return threshold <= 0
    origin, target = origin_of(move), target_of(move)
    exposed = promoted_type(move) if is_promotion(move) else type_of(position.piece_on[origin])
    # The balance is what the last capturer has to spare if its piece is taken in turn.
    balance = immediate_gain(position, move) - threshold
    if balance < 0:
        return False
    balance -= VALUE[exposed]
    if balance >= 0:
        return True

    occupied = occupancy(position) & ~(bit(origin) | bit(square_captured_on(move, position.turn)))
    attackers = attackers_of(position, target, WHITE, occupied)
    attackers |= attackers_of(position, target, BLACK, occupied)
    side = opponent_of(position.turn)
    while attackers & occupied & position.by_color[side]:
        candidates = attackers & occupied & position.by_color[side]
        cheapest = PAWN
        while not candidates & position.by_type[cheapest]:
            cheapest += 1
        if cheapest == KING and attackers & occupied & ~candidates:
            break
        occupied ^= bit(lowest_bit(candidates & position.by_type[cheapest]))
        side = opponent_of(side)
        balance = -balance - 1 - VALUE[cheapest]
        if balance >= 0:
            break
        attackers |= bishop_attacks(target, occupied) & diagonal_sliders(position)
        attackers |= rook_attacks(target, occupied) & straight_sliders(position)
    return side != position.turn  # the side that could not, or dared not, capture has lost
