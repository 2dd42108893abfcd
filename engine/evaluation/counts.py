"""Inputs of the network's dense layers that count threats, checks and passed pawns.

Each depends on several pieces at once, or on an empty line, so a sum of rows for pieces on squares
learns it slowly and never well.
"""

from plywise.engine.board.attacks import KING_ATTACKS, attacks_of
from plywise.engine.board.pieces import (
    BISHOP,
    COLORS,
    KING,
    KNIGHT,
    PAWN,
    QUEEN,
    ROOK,
    WHITE,
    Color,
    PieceType,
    opponent_of,
)
from plywise.engine.board.position import Position, king_square, occupancy, pieces
from plywise.engine.board.squares import FILES, Bitboard, east, forward, west
from plywise.engine.jit import (
    Array,
    array,
    grid,
    inline,
    kernel,
    lowest_bit,
    popcount,
    shl,
    shr,
    skip,
    struct,
    without_lowest_bit,
)
from plywise.engine.jit.byte_vectors import BYTE_CEILING, Bytes

# A side's counts: some for each type of piece but the king, then for its king and for its pawns.
PRESENT, ATTACKED, THREATENED, HANGING, OUTNUMBERED, MOBILITY, SAFE_CHECKS = range(7)
PER_TYPE, OF_KING, OF_PAWNS, PER_SIDE = 7, 35, 39, 48
COUNTS = COLORS * PER_SIDE
# What each square adds to an input, which stops at 127.
RARE, FEW, MANY = 63, 24, 10
# By colour: the ranks up to the fourth, and then the fifth, sixth and seventh.
ADVANCES = grid(
    [[2**32 - 1, 255 << 32, 255 << 40, 255 << 48], [-(2**32), 255 << 24, 255 << 16, 255 << 8]]
)


@struct
class Attacks:
    """The squares that one side attacks."""

    by_type: Array[Bitboard] = array(KING)
    once: Bitboard
    twice: Bitboard


@kernel
def count_inputs(position: Position, attacks: Array[Attacks], out: Bytes) -> None:
    """The mover's counts, and then the other side's. `attacks` is room for both sides'."""
    for color in range(COLORS):
        _find_attacks(position, color, attacks[color])
    for side in range(COLORS):
        us = position.turn ^ side
        ours, theirs, counts = attacks[us], attacks[opponent_of(us)], skip(out, side * PER_SIDE)
        by_pawns = theirs.by_type[PAWN]
        by_minors = by_pawns | theirs.by_type[KNIGHT] | theirs.by_type[BISHOP]
        _count_type(position, us, PAWN, attacks, by_pawns, counts)
        _count_type(position, us, KNIGHT, attacks, by_pawns, counts)
        _count_type(position, us, BISHOP, attacks, by_pawns, counts)
        _count_type(position, us, ROOK, attacks, by_minors, counts)
        _count_type(position, us, QUEEN, attacks, by_minors | theirs.by_type[ROOK], counts)
        _count_king(position, us, ours, theirs, skip(counts, OF_KING))
        _count_pawns(position, us, ours, theirs, skip(counts, OF_PAWNS))


@inline
def _find_attacks(position: Position, color: Color, attacks: Attacks) -> None:
    ahead = forward(pieces(position, PAWN, color), color)
    attacks.by_type[PAWN] = attacks.once = east(ahead) | west(ahead)
    attacks.twice = east(ahead) & west(ahead)
    _add_attacks(attacks, KING_ATTACKS[king_square(position, color)])
    _add_type(position, color, KNIGHT, attacks)
    _add_type(position, color, BISHOP, attacks)
    _add_type(position, color, ROOK, attacks)
    _add_type(position, color, QUEEN, attacks)


@inline
def _add_type(position: Position, color: Color, piece_type: PieceType, attacks: Attacks) -> None:
    remaining, by_all = pieces(position, piece_type, color), 0
    while remaining:
        squares = attacks_of(piece_type, lowest_bit(remaining), occupancy(position))
        _add_attacks(attacks, squares)
        remaining, by_all = without_lowest_bit(remaining), by_all | squares
    attacks.by_type[piece_type] = by_all


@inline
def _add_attacks(attacks: Attacks, squares: Bitboard) -> None:
    attacks.twice |= attacks.once & squares
    attacks.once |= squares


@inline
def _count_type(
    position: Position,
    us: Color,
    piece_type: PieceType,
    attacks: Array[Attacks],
    unsafe: Bitboard,
    counts: Bytes,
) -> None:
    """`unsafe` is where a cheaper piece attacks this type."""
    them, out = opponent_of(us), skip(counts, piece_type * PER_TYPE)
    ours, theirs, men = attacks[us], attacks[them], pieces(position, piece_type, us)
    safe = ~(position.by_color[us] | unsafe | (theirs.once & ~ours.twice))
    reach = ours.by_type[piece_type] & safe
    if piece_type == PAWN:  # it threatens pieces by a safe step, as it would a king
        officers = position.by_color[them] & ~position.by_type[PAWN]
        reach = forward(men, us) & ~(occupancy(position) | unsafe | (theirs.once & ~ours.once))
        checks = reach & forward(east(officers) | west(officers), them)
    else:
        checks = reach & attacks_of(piece_type, king_square(position, them), occupancy(position))
    present, threatened = _counted(men, MANY if piece_type == PAWN else 2 * FEW), men & unsafe
    attacked, outnumbered = men & theirs.once, men & theirs.twice & ~ours.twice
    out[PRESENT], out[ATTACKED] = present, _counted(attacked, 2 * FEW)
    out[THREATENED], out[HANGING] = (
        _counted(threatened, RARE),
        _counted(attacked & ~ours.once, RARE),
    )
    out[OUTNUMBERED], out[SAFE_CHECKS] = _counted(outnumbered, RARE), _counted(checks, RARE)
    out[MOBILITY] = _counted(reach, MANY)


@inline
def _count_king(position: Position, us: Color, ours: Attacks, theirs: Attacks, out: Bytes) -> None:
    ring = KING_ATTACKS[king_square(position, us)]
    out[0], out[1] = _counted(ring & theirs.once, FEW), _counted(ring & theirs.twice, 2 * FEW)
    out[2] = _counted(ring & theirs.once & ~ours.twice, FEW)
    out[3] = _counted(ring & ~(theirs.once | position.by_color[us]), FEW)


@inline
def _count_pawns(position: Position, us: Color, ours: Attacks, theirs: Attacks, out: Bytes) -> None:
    """Passed pawns by rank, those free to step on, those with a clear run; blocked pawns."""
    them = opponent_of(us)
    pawns, enemies = pieces(position, PAWN, us), pieces(position, PAWN, them)
    passed = pawns & ~_squares_ahead(enemies | east(enemies) | west(enemies), them)
    barriers = position.by_color[them] | (theirs.once & ~ours.once)
    free = passed & ~forward(barriers | position.by_color[us], them)
    for advance in range(4):
        out[advance] = _counted(passed & ADVANCES[us][advance], RARE)
    for advance in range(1, 4):
        out[3 + advance] = _counted(free & ADVANCES[us][advance], RARE)
    out[7] = _counted(passed & ~_squares_ahead(barriers, them), RARE)
    out[8] = _counted(forward(pawns, us) & enemies, FEW)


@inline
def _squares_ahead(squares: Bitboard, color: Color) -> Bitboard:
    squares = forward(squares, color)
    for doubling in range(3):
        distance = shl(FILES, doubling)
        squares |= shl(squares, distance) if color == WHITE else shr(squares, distance)
    return squares


@inline
def _counted(squares: Bitboard, each: int) -> int:
    return min(popcount(squares) * each, BYTE_CEILING)
