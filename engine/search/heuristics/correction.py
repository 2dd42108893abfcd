"""How wrong the static evaluation has been in positions that resemble this one."""

from plywise.engine.board.pieces import BISHOP, BLACK, COLORS, KING, KNIGHT, WHITE
from plywise.engine.board.position import Position, straight_sliders
from plywise.engine.board.squares import Bitboard
from plywise.engine.jit import inline, kernel, mul, prefetch, shr, signed
from plywise.engine.search import tunables
from plywise.engine.search.heuristics.history import add_with_gravity
from plywise.engine.search.state import (
    CONTEXTS,
    CORRECTION_KINDS,
    CORRECTION_SLOTS,
    Worker,
    context_before,
    position_at,
)

# What two positions may have in common.
PAWNS, WHITE_PIECES, BLACK_PIECES, MINORS, MAJORS, LAST_MOVE, LAST_TWO_MOVES = range(
    CORRECTION_KINDS
)
# Multiplying by a large odd number mixes every bit of a bitboard into the high ones.
WHITE_MIXER, BLACK_MIXER = signed(0x9E3779B97F4A7C15), signed(0xC2B2AE3D27D4EB4F)
POORLY_MIXED_BITS = 49


@inline
def find_correction_slots(worker: Worker, ply: int) -> None:
    """Choose the node's slots, and ask for them from memory ahead of their use."""
    position, last_move = position_at(worker, ply), context_before(worker, ply)
    kings = position.by_type[KING]
    minors = position.by_type[KNIGHT] | position.by_type[BISHOP]
    _choose(worker, ply, PAWNS, position.pawn_key)
    _choose(worker, ply, WHITE_PIECES, position.non_pawn_keys[WHITE])
    _choose(worker, ply, BLACK_PIECES, position.non_pawn_keys[BLACK])
    _choose(worker, ply, MINORS, _key_of(position, kings | minors))
    _choose(worker, ply, MAJORS, _key_of(position, kings | straight_sliders(position)))
    _choose(worker, ply, LAST_MOVE, last_move)
    two_moves = context_before(worker, ply - 1) * (CONTEXTS + 1) + last_move
    _choose(worker, ply, LAST_TWO_MOVES, two_moves)


@inline
def _key_of(position: Position, squares: Bitboard) -> int:
    white = mul(squares & position.by_color[WHITE], WHITE_MIXER)
    black = mul(squares & position.by_color[BLACK], BLACK_MIXER)
    return shr(white ^ black, POORLY_MIXED_BITS)


@inline
def _choose(worker: Worker, ply: int, kind: int, key: int) -> None:
    slot = key % CORRECTION_SLOTS * COLORS + position_at(worker, ply).turn
    worker.stack[ply].correction_slots[kind] = slot
    prefetch(worker.shared_history.corrections[kind], slot)


@inline
def correction_of(worker: Worker, ply: int) -> int:
    slots, total = worker.stack[ply].correction_slots, 0
    for kind in range(CORRECTION_KINDS):
        error = worker.shared_history.corrections[kind][slots[kind]]
        total += tunables.CORRECTION_WEIGHTS[kind] * error
    return total // tunables.CORRECTION_UNIT


@kernel
def learn_correction(worker: Worker, ply: int, depth: int, score: int) -> None:
    node = worker.stack[ply]
    step = (score - node.evaluation) * depth // tunables.CORRECTION_DEPTH_DIVISOR
    step = min(max(step, -tunables.MAX_CORRECTION_STEP), tunables.MAX_CORRECTION_STEP)
    for kind in range(CORRECTION_KINDS):
        errors = worker.shared_history.corrections[kind]
        add_with_gravity(errors, node.correction_slots[kind], step, tunables.MAX_CORRECTION)
