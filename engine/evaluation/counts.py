"""Inputs of the network's dense layers that count threats, checks and passed pawns.

Each depends on several pieces at once, or on an empty line, so a sum of rows for pieces on squares
learns it slowly and never well.
"""

import chess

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
    U8,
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
    table,
    without_lowest_bit,
)
from plywise.engine.jit.byte_vectors import BYTE_CEILING, Bytes

# A side has seven sets of squares for each type of piece but the king, then these.
PRESENT, ATTACKED, THREATENED, HANGING, OUTNUMBERED, MOBILITY, SAFE_CHECKS, PER_TYPE = range(8)
RING_ATTACKED, RING_ATTACKED_TWICE, RING_WEAK, FLIGHTS = range(35, 39)
PASSED, FREE_PASSED, CLEAR_PASSED, BLOCKED_PAWNS, PER_SIDE = 39, 43, 46, 47, 48
COUNTS = COLORS * PER_SIDE
# What each square of a set adds to its input, which stops at 127.
_OF_A_TYPE = [48, 63, 63, 63, 10, 63]
_OF_A_SIDE = [10, *_OF_A_TYPE, *[48, *_OF_A_TYPE] * 4, 24, 48, 24, 24, *[63] * 8, 24]
PER_SQUARE = table(_OF_A_SIDE * COLORS, U8)
# By colour: the ranks up to the fourth, and then the fifth, sixth and seventh.
ADVANCES = grid([sum(ranks[:4]), *ranks[4:7]] for ranks in (chess.BB_RANKS, chess.BB_RANKS[::-1]))


@struct
class Attacks:
    """The squares that one side attacks."""

    by_type: Array[Bitboard] = array(KING)
    once: Bitboard
    twice: Bitboard


@struct
class SquareSets:
    sets: Array[Bitboard] = array(COUNTS)
    attacks: Array[Attacks] = array(COLORS)


@kernel
def count_inputs(position: Position, found: SquareSets, out: Bytes) -> None:
    """The mover's counts, and then the other side's."""
    attacks = found.attacks
    for color in range(COLORS):
        _find_attacks(position, color, attacks[color])
    for side in range(COLORS):
        us = position.turn ^ side
        ours, theirs, sets = (
            attacks[us],
            attacks[opponent_of(us)],
            skip(found.sets, side * PER_SIDE),
        )
        by_pawns = theirs.by_type[PAWN]
        by_minors = by_pawns | theirs.by_type[KNIGHT] | theirs.by_type[BISHOP]
        _find_for_type(position, us, PAWN, attacks, by_pawns, sets)
        _find_for_type(position, us, KNIGHT, attacks, by_pawns, sets)
        _find_for_type(position, us, BISHOP, attacks, by_pawns, sets)
        _find_for_type(position, us, ROOK, attacks, by_minors, sets)
        _find_for_type(position, us, QUEEN, attacks, by_minors | theirs.by_type[ROOK], sets)
        ring = KING_ATTACKS[king_square(position, us)]
        sets[RING_ATTACKED], sets[RING_ATTACKED_TWICE] = ring & theirs.once, ring & theirs.twice
        sets[RING_WEAK] = ring & theirs.once & ~ours.twice
        sets[FLIGHTS] = ring & ~(theirs.once | position.by_color[us])
        _find_for_pawns(position, us, theirs.once & ~ours.once, sets)
    for index in range(COUNTS):
        out[index] = min(popcount(found.sets[index]) * PER_SQUARE[index], BYTE_CEILING)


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
def _find_for_type(
    position: Position,
    us: Color,
    piece_type: PieceType,
    attacks: Array[Attacks],
    unsafe: Bitboard,
    sets: Array[Bitboard],
) -> None:
    """`unsafe` is where a cheaper piece attacks this type, or where a pawn attacks a pawn."""
    them, out, occupied = opponent_of(us), skip(sets, piece_type * PER_TYPE), occupancy(position)
    ours, theirs, men = attacks[us], attacks[them], pieces(position, piece_type, us)
    if piece_type == PAWN:  # in place of checks, it has steps that would attack any other piece
        officers = position.by_color[them] & ~position.by_type[PAWN]
        reach = forward(men, us) & ~(occupied | unsafe | (theirs.once & ~ours.once))
        checking = forward(east(officers) | west(officers), them)
    else:
        barred = position.by_color[us] | unsafe | (theirs.once & ~ours.twice)
        reach = ours.by_type[piece_type] & ~barred
        checking = attacks_of(piece_type, king_square(position, them), occupied)
    out[PRESENT], out[ATTACKED], out[THREATENED] = men, men & theirs.once, men & unsafe
    out[HANGING] = men & theirs.once & ~ours.once
    out[OUTNUMBERED] = men & theirs.twice & ~ours.twice
    out[MOBILITY], out[SAFE_CHECKS] = reach, reach & checking


@inline
def _find_for_pawns(position: Position, us: Color, unsafe: Bitboard, sets: Array[Bitboard]) -> None:
    """A passed pawn is free if it can step on safely, and clear if it can all the way."""
    them = opponent_of(us)
    pawns, enemies = pieces(position, PAWN, us), pieces(position, PAWN, them)
    passed = pawns & ~_squares_ahead(enemies | east(enemies) | west(enemies), them)
    barriers = position.by_color[them] | unsafe
    free = passed & ~forward(barriers | position.by_color[us], them)
    sets[PASSED] = passed & ADVANCES[us][0]
    for advance in range(1, len(ADVANCES[us])):
        sets[PASSED + advance] = passed & ADVANCES[us][advance]
        sets[FREE_PASSED + advance - 1] = free & ADVANCES[us][advance]
    sets[CLEAR_PASSED] = passed & ~_squares_ahead(barriers, them)
    sets[BLOCKED_PAWNS] = forward(pawns, us) & enemies


@inline
def _squares_ahead(squares: Bitboard, color: Color) -> Bitboard:
    squares = forward(squares, color)
    for doubling in range(3):
        distance = shl(FILES, doubling)
        squares |= shl(squares, distance) if color == WHITE else shr(squares, distance)
    return squares
