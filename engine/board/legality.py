"""Whether one move is legal. The generator shares the rules for castling and en passant."""

import chess

from plywise.engine.board.attacks import BETWEEN, KING_ATTACKS, LINE, PAWN_ATTACKS, attacks_of
from plywise.engine.board.moves import (
    CASTLING,
    EN_PASSANT,
    ORDINARY,
    Move,
    is_promotion,
    kind_of,
    origin_of,
    target_of,
)
from plywise.engine.board.pieces import KING, PAWN, opponent_of, type_of
from plywise.engine.board.position import Position, attackers_of, king_square, occupancy
from plywise.engine.board.squares import (
    BACK_RANKS,
    EVERYWHERE,
    Bitboard,
    Square,
    contains,
    forward,
    has_several,
    pawn_step,
    rank_of,
    square_at,
)
from plywise.engine.jit import bit, inline, kernel, lowest_bit, table, without_lowest_bit

C_FILE, D_FILE, F_FILE, G_FILE = map("abcdefgh".index, "cdfg")
# By colour: the rank from which a pawn that has just stepped may step again.
THIRD_RANK = table([chess.BB_RANK_3, chess.BB_RANK_6])


@inline
def castled_king_square(king: Square, rook: Square) -> Square:
    return square_at(G_FILE if rook > king else C_FILE, rank_of(king))


@inline
def castled_rook_square(king: Square, rook: Square) -> Square:
    return square_at(F_FILE if rook > king else D_FILE, rank_of(king))


@kernel
def can_castle(position: Position, king: Square, rook: Square) -> bool:
    """Given the right to castle with `rook`, whether it can be done now."""
    king_target, rook_target = castled_king_square(king, rook), castled_rook_square(king, rook)
    king_path = BETWEEN[king][king_target] | bit(king_target)
    rook_path = BETWEEN[rook][rook_target] | bit(rook_target)
    others = occupancy(position) ^ bit(king) ^ bit(rook)
    if position.checkers or others & (king_path | rook_path):
        return False
    while king_path:
        if attackers_of(position, lowest_bit(king_path), opponent_of(position.turn), others):
            return False
        king_path = without_lowest_bit(king_path)
    return True


@kernel
def is_safe_en_passant(position: Position, origin: Square, target: Square) -> bool:
    """Two pawns leave their squares at once, so the usual test for pins does not do."""
    us = position.turn
    captured = bit(target - pawn_step(us))
    occupied = occupancy(position) ^ bit(origin) ^ captured | bit(target)
    attackers = attackers_of(position, king_square(position, us), opponent_of(us), occupied)
    return attackers & ~captured == 0


@inline
def is_safe_for_king(position: Position, king: Square, target: Square) -> bool:
    without_king = occupancy(position) ^ bit(king)
    return attackers_of(position, target, opponent_of(position.turn), without_king) == 0


@inline
def check_answers(position: Position, king: Square) -> Bitboard:
    """Where a piece other than the king may go, as far as checks are concerned."""
    if not position.checkers:
        return EVERYWHERE
    if has_several(position.checkers):
        return 0
    return position.checkers | BETWEEN[king][lowest_bit(position.checkers)]


@inline
def pawn_targets(position: Position, origin: Square) -> Bitboard:
    us, empty = position.turn, ~occupancy(position)
    step = forward(bit(origin), us) & empty
    double_step = forward(step & THIRD_RANK[us], us) & empty
    return step | double_step | PAWN_ATTACKS[us][origin] & position.by_color[opponent_of(us)]


@kernel
def is_legal(position: Position, move: Move) -> bool:
    """Whether a move that was legal somewhere, such as one from the hash table, is legal here."""
    origin, target, kind = origin_of(move), target_of(move), kind_of(move)
    ours = position.by_color[position.turn]
    if not contains(ours, origin):
        return False
    mover, king = type_of(position.piece_on[origin]), king_square(position, position.turn)
    if kind == CASTLING:
        has_right = mover == KING and contains(position.castling_rooks & ours, target)
        return has_right and can_castle(position, king, target)
    if kind == EN_PASSANT:
        is_open = mover == PAWN and target == position.en_passant
        reaches = contains(PAWN_ATTACKS[position.turn][origin], target)
        return is_open and reaches and is_safe_en_passant(position, origin, target)
    if mover == KING:
        is_step = kind == ORDINARY and contains(KING_ATTACKS[king] & ~ours, target)
        return is_step and is_safe_for_king(position, king, target)
    if is_promotion(move) != (mover == PAWN and contains(BACK_RANKS, target)):
        return False
    if mover == PAWN:
        targets = pawn_targets(position, origin)
    else:
        targets = attacks_of(mover, origin, occupancy(position)) & ~ours
    if contains(position.pinned, origin):
        targets &= LINE[king][origin]
    return contains(targets & check_answers(position, king), target)
