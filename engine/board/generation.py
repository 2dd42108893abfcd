"""Legal move generation."""

from plywise.engine.board.attacks import (
    KING_ATTACKS,
    KNIGHT_ATTACKS,
    LINE,
    PAWN_ATTACKS,
    bishop_attacks,
    rook_attacks,
)
from plywise.engine.board.legality import (
    THIRD_RANK,
    can_castle,
    check_answers,
    is_safe_en_passant,
    is_safe_for_king,
)
from plywise.engine.board.moves import (
    CASTLING,
    EN_PASSANT,
    ORDINARY,
    MoveList,
    append_move,
    move_of,
    promotion_to,
)
from plywise.engine.board.pieces import KNIGHT, PAWN, QUEEN, opponent_of
from plywise.engine.board.position import (
    Position,
    diagonal_sliders,
    king_square,
    occupancy,
    pieces,
    straight_sliders,
)
from plywise.engine.board.squares import (
    BACK_RANKS,
    NO_SQUARE,
    Bitboard,
    Square,
    contains,
    east,
    forward,
    pawn_step,
    west,
)
from plywise.engine.jit import bit, inline, kernel, lowest_bit, without_lowest_bit

# Which moves to generate. Noisy moves are captures and promotions.
NOISY, QUIET = 1, 2
ALL_MOVES = NOISY | QUIET


@inline
def generate_legal_moves(position: Position, moves: MoveList) -> None:
    """Replace the contents of `moves` with every legal move."""
    moves.count = 0
    add_moves(position, moves, ALL_MOVES)


@kernel
def add_moves(position: Position, moves: MoveList, wanted: int) -> None:
    """Append the legal moves of the `wanted` sort."""
    us = position.turn
    king = king_square(position, us)
    destinations = position.by_color[opponent_of(us)] if wanted & NOISY else 0
    if wanted & QUIET:
        destinations |= ~occupancy(position)
        _add_castling(position, moves, king)
    answers = check_answers(position, king)

    pawns = pieces(position, PAWN, us)
    _add_pawn_moves(position, moves, pawns & ~position.pinned, answers, wanted)
    pinned_pawns = pawns & position.pinned
    while pinned_pawns:
        pawn = lowest_bit(pinned_pawns)
        _add_pawn_moves(position, moves, bit(pawn), answers & LINE[king][pawn], wanted)
        pinned_pawns = without_lowest_bit(pinned_pawns)
    if position.en_passant != NO_SQUARE and wanted & NOISY:
        _add_en_passant(position, moves)

    _add_piece_moves(position, moves, king, destinations & answers)
    _add_king_steps(position, moves, king, destinations)


@inline
def _add_piece_moves(position: Position, moves: MoveList, king: Square, allowed: Bitboard) -> None:
    ours, occupied = position.by_color[position.turn], occupancy(position)
    knights = ours & position.by_type[KNIGHT] & ~position.pinned
    while knights:
        origin = lowest_bit(knights)
        _add_from(moves, origin, KNIGHT_ATTACKS[origin] & allowed)
        knights = without_lowest_bit(knights)
    sliders = ours & diagonal_sliders(position)
    while sliders:
        origin = lowest_bit(sliders)
        targets = bishop_attacks(origin, occupied) & allowed
        _add_from(moves, origin, _within_pin(position, king, origin, targets))
        sliders = without_lowest_bit(sliders)
    sliders = ours & straight_sliders(position)
    while sliders:
        origin = lowest_bit(sliders)
        targets = rook_attacks(origin, occupied) & allowed
        _add_from(moves, origin, _within_pin(position, king, origin, targets))
        sliders = without_lowest_bit(sliders)


@inline
def _within_pin(position: Position, king: Square, origin: Square, targets: Bitboard) -> Bitboard:
    return targets & LINE[king][origin] if contains(position.pinned, origin) else targets


@inline
def _add_from(moves: MoveList, origin: Square, targets: Bitboard) -> None:
    count = moves.count  # a local stays in a register
    while targets:
        moves.moves[count] = move_of(origin, lowest_bit(targets), ORDINARY)
        count += 1
        targets = without_lowest_bit(targets)
    moves.count = count


@inline
def _add_king_steps(position: Position, moves: MoveList, king: Square, allowed: Bitboard) -> None:
    targets = KING_ATTACKS[king] & allowed
    while targets:
        target = lowest_bit(targets)
        if is_safe_for_king(position, king, target):
            append_move(moves, move_of(king, target, ORDINARY))
        targets = without_lowest_bit(targets)


@inline
def _add_castling(position: Position, moves: MoveList, king: Square) -> None:
    rooks = position.castling_rooks & position.by_color[position.turn]
    while rooks:
        rook = lowest_bit(rooks)
        if can_castle(position, king, rook):
            append_move(moves, move_of(king, rook, CASTLING))
        rooks = without_lowest_bit(rooks)


@inline
def _add_en_passant(position: Position, moves: MoveList) -> None:
    us, target = position.turn, position.en_passant
    capturers = PAWN_ATTACKS[opponent_of(us)][target] & pieces(position, PAWN, us)
    while capturers:
        origin = lowest_bit(capturers)
        if is_safe_en_passant(position, origin, target):
            append_move(moves, move_of(origin, target, EN_PASSANT))
        capturers = without_lowest_bit(capturers)


@kernel
def _add_pawn_moves(
    position: Position, moves: MoveList, pawns: Bitboard, allowed: Bitboard, wanted: int
) -> None:
    us, empty = position.turn, ~occupancy(position)
    step, ahead = pawn_step(us), forward(pawns, us)
    if wanted & NOISY:
        victims = position.by_color[opponent_of(us)] & allowed
        _add_noisy_pawn_moves(moves, east(ahead) & victims, step + 1)
        _add_noisy_pawn_moves(moves, west(ahead) & victims, step - 1)
        _add_noisy_pawn_moves(moves, ahead & empty & allowed & BACK_RANKS, step)
    if wanted & QUIET:
        _add_shifted(moves, ahead & empty & allowed & ~BACK_RANKS, step)
        _add_shifted(moves, forward(ahead & empty & THIRD_RANK[us], us) & empty & allowed, 2 * step)


@inline
def _add_noisy_pawn_moves(moves: MoveList, targets: Bitboard, shift: int) -> None:
    _add_shifted(moves, targets & ~BACK_RANKS, shift)
    promotions = targets & BACK_RANKS
    while promotions:
        target = lowest_bit(promotions)
        for piece_type in range(KNIGHT, QUEEN + 1):
            append_move(moves, move_of(target - shift, target, promotion_to(piece_type)))
        promotions = without_lowest_bit(promotions)


@inline
def _add_shifted(moves: MoveList, targets: Bitboard, shift: int) -> None:
    """Add a move to each target from the square `shift` before it."""
    count = moves.count
    while targets:
        target = lowest_bit(targets)
        moves.moves[count] = move_of(target - shift, target, ORDINARY)
        count += 1
        targets = without_lowest_bit(targets)
    moves.count = count
