"""Solving one ending backwards from its mates.

Captures and pawn moves cannot be undone, so they lead to positions that are solved already: other
endings, or a stage of this one with the pawns further on. One pass gives each position the best
value among those moves, and counts its other moves. Then, ply by ply, each position that is
settled takes its moves back and tells its predecessors. A win is settled at once; a loss when all
its moves have reported. What is never settled is drawn.
"""

import threading
from collections.abc import Iterator

import chess
import numpy as np
from numpy.typing import NDArray

from plywise.engine.board.attacks import KING_ATTACKS, attacks_of
from plywise.engine.board.generation import generate_legal_moves
from plywise.engine.board.making import clear_position, make_move, put_piece
from plywise.engine.board.moves import MoveList, origin_of
from plywise.engine.board.pieces import (
    BLACK,
    KING,
    NO_PIECE,
    PAWN,
    WHITE,
    Piece,
    PieceType,
    color_of,
    opponent_of,
    piece_of,
    type_of,
)
from plywise.engine.board.position import (
    Position,
    attackers_of,
    find_checks_and_pins,
    is_capture,
    king_square,
    occupancy,
)
from plywise.engine.board.squares import (
    BACK_RANKS,
    NO_SQUARE,
    SQUARES,
    Bitboard,
    contains,
    rank_of,
    seen_by,
)
from plywise.engine.endgame.dtm.endings import Endgame
from plywise.engine.endgame.dtm.indexing import (
    BLOCK,
    NORMALISING,
    TRANSPOSE,
    anchor_square_at,
    black_king_at,
    index_under,
    partner_square_at,
    partner_squares,
    turn_at,
    white_king_at,
)
from plywise.engine.endgame.dtm.probing import Tables, probe
from plywise.engine.endgame.dtm.storage import fill_slot
from plywise.engine.endgame.dtm.values import (
    DRAW,
    HORIZON,
    ILLEGAL,
    MATED,
    Value,
    one_ply_earlier,
    plies_to_mate,
)
from plywise.engine.jit import (
    I8,
    U8,
    Array,
    bit,
    entry,
    inline,
    kernel,
    lowest_bit,
    new,
    popcount,
    reference,
    signed,
    struct,
    without_lowest_bit,
    wrap,
)

LONG_DIAGONALS = signed(chess.ray(chess.A1, chess.H8) | chess.ray(chess.A8, chess.H1))
AS_IT_STANDS = 0  # the symmetry that changes nothing


@struct
class Solver:
    tables: Tables = reference()
    anchor_type: PieceType
    partner: Piece
    values: Array[I8]  # the best that each position is known to have
    unreported: Array[U8]  # how many of its reversible moves are still to report
    position: Position
    moves: MoveList
    after: Position
    replies: MoveList
    after_reply: Position


@inline
def _set_up(solver: Solver, index: int) -> bool:
    """Set up the position at an index, and say whether it is legal."""
    position, partner, turn = solver.position, solver.partner, turn_at(index)
    clear_position(position, turn)
    put_piece(position, piece_of(KING, WHITE), white_king_at(index))
    put_piece(position, piece_of(KING, BLACK), black_king_at(index))
    anchor_square = anchor_square_at(index, solver.anchor_type, partner)
    put_piece(position, piece_of(solver.anchor_type, WHITE), anchor_square)
    men = 3
    if partner != NO_PIECE:
        put_piece(position, partner, partner_square_at(index))
        men += 1
    occupied = occupancy(position)
    if popcount(occupied) < men or position.by_type[PAWN] & BACK_RANKS:
        return False
    find_checks_and_pins(position)
    return not attackers_of(position, king_square(position, opponent_of(turn)), turn, occupied)


@kernel
def _value_after(solver: Solver) -> Value:
    """Tables hold no en passant rights, so a position with one is valued by its moves."""
    if solver.after.en_passant == NO_SQUARE:
        return probe(solver.tables, solver.after)
    best = MATED
    generate_legal_moves(solver.after, solver.replies)
    for number in range(solver.replies.count):
        make_move(solver.after, solver.replies.moves[number], solver.after_reply)
        best = max(best, one_ply_earlier(probe(solver.tables, solver.after_reply)))
    return best


@entry
def first_pass(solver: Solver, start: int, stop: int) -> int:
    """Make the first pass over some positions, and return the longest mate that it meets."""
    position, moves, longest = solver.position, solver.moves, 0
    for index in range(start, stop):
        if not _set_up(solver, index):
            continue
        generate_legal_moves(position, moves)
        best = MATED if moves.count or position.checkers else DRAW
        reversible = 0
        for number in range(moves.count):
            move = moves.moves[number]
            if is_capture(position, move) or contains(position.by_type[PAWN], origin_of(move)):
                make_move(position, move, solver.after)
                best = max(best, one_ply_earlier(_value_after(solver)))
            else:
                reversible += 1
        solver.values[index], solver.unreported[index] = best, reversible
        if best != DRAW:
            longest = max(longest, plies_to_mate(best))
    return longest


@inline
def _report(solver: Solver, index: int, value: Value) -> None:
    """An illegal position may be told too: nothing is better than its value."""
    solver.values[index] = max(solver.values[index], value)
    solver.unreported[index] -= 1


@inline
def _take_back_moves(solver: Solver, index: int) -> None:
    value, mover = one_ply_earlier(solver.values[index]), opponent_of(turn_at(index))
    kind, partner = solver.anchor_type, solver.partner
    anchor, other = anchor_square_at(index, kind, partner), partner_square_at(index)
    white, black = white_king_at(index), black_king_at(index)
    occupied = bit(anchor) | bit(white) | bit(black) | (0 if partner == NO_PIECE else bit(other))
    same_squares = index_under(AS_IT_STANDS, kind, partner, anchor, other, mover, white, black)

    king, stride = (white, SQUARES) if mover == WHITE else (black, 1)
    _report_from(
        solver, KING_ATTACKS[king] & ~occupied, same_squares - king * stride, stride, value
    )
    if partner != NO_PIECE and color_of(partner) == mover and type_of(partner) != PAWN:
        origins = attacks_of(type_of(partner), other, occupied) & ~occupied
        _report_from(solver, origins, same_squares - other * BLOCK, BLOCK, value)
    if mover == BLACK or kind == PAWN:
        return

    # With the anchor on the diagonal, a position and its transpose both have an index. A move
    # must report once to each of the two, and once only from the pair.
    is_paired = contains(LONG_DIAGONALS, anchor)
    origins = attacks_of(kind, anchor, occupied) & ~occupied
    while origins:
        origin = lowest_bit(origins)
        symmetry = NORMALISING[False][origin]
        if not (is_paired and symmetry & TRANSPOSE):
            before = index_under(symmetry, kind, partner, origin, other, mover, white, black)
            _report(solver, before, value)
        if contains(LONG_DIAGONALS, origin) and not is_paired:
            symmetry |= TRANSPOSE
            before = index_under(symmetry, kind, partner, origin, other, mover, white, black)
            _report(solver, before, value)
        origins = without_lowest_bit(origins)


@inline
def _report_from(solver: Solver, origins: Bitboard, base: int, stride: int, value: Value) -> None:
    """Report to the positions where one man, whose square counts `stride`, stood on an origin."""
    while origins:
        _report(solver, base + lowest_bit(origins) * stride, value)
        origins = without_lowest_bit(origins)


@entry
def propagate(solver: Solver, value: Value, start: int, stop: int) -> int:
    """Take back the moves of the positions that are settled at `value`, and count them."""
    values, unreported, settled = solver.values, solver.unreported, 0
    for index in range(start, stop):
        if values[index] == value and (value > DRAW or unreported[index] == 0):
            _take_back_moves(solver, index)
            settled += 1
    return settled


def solve(ending: Endgame, tables: Tables, stop: threading.Event) -> NDArray[np.int8] | None:
    """Fill an ending's slot, given its successors'. Returns the values, or None if told to stop."""
    values, unreported = np.full(ending.size, ILLEGAL, np.int8), np.zeros(ending.size, np.uint8)
    solver = new(Solver)
    solver.tables, solver.anchor_type, solver.partner = tables, ending.anchor_type, ending.partner
    solver.values, solver.unreported = wrap(values), wrap(unreported)
    fill_slot(tables, ending, values)  # a pawn move looks up an earlier stage
    for stage in _stages(ending):
        blocks = (start for start in range(stage.start, stage.stop, BLOCK) if not stop.is_set())
        longest = max((first_pass(solver, start, start + BLOCK) for start in blocks), default=0)
        for plies in range(HORIZON):
            if stop.is_set():
                return None
            value = HORIZON - plies if plies % 2 else plies - HORIZON
            if not propagate(solver, value, stage.start, stage.stop) and plies >= longest:
                break
        own = values[stage]
        own[(own < DRAW) & (unreported[stage] > 0)] = DRAW
    return values


def _stages(ending: Endgame) -> Iterator[slice]:
    """The runs of positions that have the same pawns, with the most advanced first."""

    def advance(start: int) -> int:
        steps = rank_of(anchor_square_at(start, ending.anchor_type, ending.partner))
        if ending.pawns > 1:
            steps += rank_of(seen_by(color_of(ending.partner), partner_square_at(start)))
        return steps

    length = (ending.size, partner_squares(ending.partner) * BLOCK, BLOCK)[ending.pawns]
    for start in sorted(range(0, ending.size, length), key=advance, reverse=True):
        yield slice(start, start + length)
