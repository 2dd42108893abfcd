"""Handing out moves, likeliest first. They are generated in stages, as a cutoff may come early.

A move's hash entry is asked for well before its turn, since memory is slower than making it.
"""

from plywise.engine.board.generation import NOISY, QUIET, add_moves
from plywise.engine.board.legality import is_legal
from plywise.engine.board.moves import NO_MOVE, Move
from plywise.engine.board.position import is_quiet
from plywise.engine.jit import inline, kernel
from plywise.engine.search import tunables
from plywise.engine.search.heuristics.exchange import gains_at_least, immediate_gain
from plywise.engine.search.heuristics.history import (
    context_of,
    noisy_history,
    pawn_history,
    prefetch_quiet_histories,
    quiet_history,
)
from plywise.engine.search.heuristics.threats import tactical_merit
from plywise.engine.search.state import MovePicker, Worker, position_at
from plywise.engine.search.tree import prefetch_child

HASH_MOVE, RANK_NOISY, WINNING_NOISY, KILLER, RANK_QUIET, QUIET_MOVES, LOSING_NOISY = range(7)
# A move is ranked as one number, its merit times this plus the move itself.
MOVE_SPAN = 2**16


@inline
def begin_picking(picker: MovePicker, hash_move: Move, skips_quiets: bool) -> None:
    picker.stage = HASH_MOVE
    picker.hash_move = hash_move
    picker.skips_quiets = skips_quiets
    picker.next = picker.end = picker.losing_end = 0


@kernel
def next_move(worker: Worker, ply: int) -> Move:
    """The next legal move, or NO_MOVE. Quiet moves need the node's threats."""
    node, position = worker.stack[ply], position_at(worker, ply)
    picker = node.picker
    if picker.stage < KILLER:
        move = next_noisy_move(worker, ply, True)
        if move != NO_MOVE:
            return move
    if picker.stage == KILLER:
        picker.stage = RANK_QUIET
        killer = node.killer
        is_new = killer != NO_MOVE and killer != picker.hash_move and not picker.skips_quiets
        if is_new and is_quiet(position, killer) and is_legal(position, killer):
            prefetch_child(worker, ply, killer)
            return killer
    if picker.stage == RANK_QUIET:
        picker.stage = QUIET_MOVES
        if not picker.skips_quiets:
            _rank_quiet_moves(worker, ply)
            _prepare_next(worker, ply)
    if picker.stage == QUIET_MOVES:
        if picker.next < picker.end and not picker.skips_quiets:
            picker.next += 1
            _prepare_next(worker, ply)
            return picker.ranked[picker.next - 1] % MOVE_SPAN
        picker.stage, picker.next = LOSING_NOISY, 0
    if picker.next == picker.losing_end:
        return NO_MOVE
    picker.next += 1
    return picker.ranked[picker.next - 1]


@kernel
def next_noisy_move(worker: Worker, ply: int, defers_losers: bool) -> Move:
    """The hash move, then the captures and promotions; NO_MOVE after those."""
    picker, position = worker.stack[ply].picker, position_at(worker, ply)
    if picker.stage == HASH_MOVE:
        picker.stage = RANK_NOISY
        move = picker.hash_move
        if move != NO_MOVE and is_legal(position, move):
            prefetch_child(worker, ply, move)
            return move
    if picker.stage == RANK_NOISY:
        picker.stage = WINNING_NOISY
        _rank_noisy_moves(worker, ply)
    while picker.next < picker.end:
        move = _bring_best_forward(picker)
        picker.next += 1
        if not defers_losers:
            return move
        merit = picker.ranked[picker.next - 1] // MOVE_SPAN
        least_gain = tunables.WINNING_GAIN - merit // tunables.MERIT_PER_EXCHANGE_POINT
        if gains_at_least(position, move, least_gain):
            return move
        picker.ranked[picker.losing_end] = move
        picker.losing_end += 1
    picker.stage = KILLER
    return NO_MOVE


@inline
def _rank_noisy_moves(worker: Worker, ply: int) -> None:
    picker, position, moves = worker.stack[ply].picker, position_at(worker, ply), worker.generated
    moves.count = 0
    add_moves(position, moves, NOISY)
    end = picker.end
    for index in range(moves.count):
        move = moves.moves[index]
        prefetch_child(worker, ply, move)
        merit = tunables.VICTIM_WEIGHT * immediate_gain(position, move) + noisy_history(
            worker, position, move
        )
        picker.ranked[end] = merit * MOVE_SPAN + move
        end += move != picker.hash_move
    picker.end = end


@inline
def _rank_quiet_moves(worker: Worker, ply: int) -> None:
    node, position, moves = worker.stack[ply], position_at(worker, ply), worker.generated
    prefetch_quiet_histories(worker, ply)
    moves.count = 0
    add_moves(position, moves, QUIET)
    end, hash_move, killer = node.picker.end, node.picker.hash_move, node.killer
    by_pawns = pawn_history(worker, position)
    for index in range(moves.count):
        move = moves.moves[index]
        merit = quiet_history(worker, ply, move) + tactical_merit(position, node.threats, move)
        merit += by_pawns[context_of(position, move)]
        node.picker.ranked[end] = merit * MOVE_SPAN + move
        end += (move != hash_move) & (move != killer)
    node.picker.end = end


@inline
def _prepare_next(worker: Worker, ply: int) -> None:
    picker = worker.stack[ply].picker
    if picker.next < picker.end:
        prefetch_child(worker, ply, _bring_best_forward(picker))


@inline
def _bring_best_forward(picker: MovePicker) -> Move:
    """One pass of a selection sort, written so that it compiles without branches."""
    best = picker.ranked[picker.next]
    for index in range(picker.next + 1, picker.end):
        other = picker.ranked[index]
        picker.ranked[index] = min(best, other)
        best = max(best, other)
    picker.ranked[picker.next] = best
    return best % MOVE_SPAN
