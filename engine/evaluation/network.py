"""The efficiently updatable network.

Each side has an accumulator: the sum of one row of weights for every piece on its square, as
that side sees the board, from the set of rows for its own king's part of the board. Most moves
change two to four rows. The output is a weighted sum of both accumulators, clipped and squared,
with weights chosen by the number of pieces, and dense layers may add to it.
"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywise.engine.board.legality import castled_king_square, castled_rook_square
from plywise.engine.board.making import piece_after, square_captured_on
from plywise.engine.board.moves import CASTLING, Move, kind_of, origin_of, target_of
from plywise.engine.board.pieces import (
    COLORS,
    NO_PIECE,
    PIECES,
    Color,
    Piece,
    color_of,
    piece_of,
    type_of,
)
from plywise.engine.board.position import Position, king_square, occupancy
from plywise.engine.board.squares import FILES, SQUARES, Square, file_of, flip_file, seen_by
from plywise.engine.errors import PlywiseError
from plywise.engine.evaluation.changes import (
    Changes,
    Placement,
    changed_piece,
    changed_square,
    find_changes,
)
from plywise.engine.evaluation.dense_layers import (
    SUM_UNIT,
    Activations,
    DenseModel,
    LayerStack,
    fill_stacks,
    propagate,
)
from plywise.engine.evaluation.king_buckets import LAYOUTS, king_buckets_of
from plywise.engine.evaluation.scale import SCORE_PER_LOGIT, Calibration
from plywise.engine.jit import (
    I16,
    I32,
    U8,
    Array,
    aligned_copy,
    array,
    inline,
    kernel,
    new,
    new_array,
    popcount,
    skip,
    struct,
    view,
)
from plywise.engine.jit.byte_vectors import Bytes, add_sparse_products, squared_clipped_bytes
from plywise.engine.jit.vectors import (
    LANES,
    Row,
    add_and_subtract_row,
    add_and_subtract_two_rows,
    add_row,
    change_rows,
    copy_row,
    squared_clipped_dot,
)

INPUTS = PIECES * SQUARES
MAX_WIDTH = 2048
MAX_BUCKETS = 32
MAX_ZONES = 2 * max(LAYOUTS)  # each king bucket, on either wing
FEWEST_PIECES, PIECE_COUNTS = 2, 32

# Weights are stored times these. With `MAX_WEIGHT`, no sum or product leaves its 16 bits.
HIDDEN_UNIT, OUTPUT_UNIT = 255, 64
MAX_WEIGHT = 1.98
LOGIT_UNIT = HIDDEN_UNIT * HIDDEN_UNIT * OUTPUT_UNIT


class ShapeError(PlywiseError):
    """The kernels cannot run a network of this shape."""


def check_shape(width: int, buckets: int, king_buckets: int) -> None:
    if width not in range(LANES, MAX_WIDTH + 1, LANES):
        raise ShapeError(f"the width must be a multiple of {LANES} up to {MAX_WIDTH}, not {width}")
    if buckets not in range(1, MAX_BUCKETS + 1):
        raise ShapeError(f"there must be 1 to {MAX_BUCKETS} output buckets, not {buckets}")
    if king_buckets not in LAYOUTS:
        choices = ", ".join(map(str, LAYOUTS))
        raise ShapeError(f"the king buckets must number one of {choices}, not {king_buckets}")


@struct
class Network:
    width: int
    is_mirrored: bool
    buckets: int
    king_buckets: Array[U8] = array(SQUARES)
    hidden_weights: Array[I16]
    hidden_biases: Array[I16]
    output_weights: Array[I16]
    output_biases: Array[I32]
    has_dense_layers: bool
    stacks: Array[LayerStack] = array(MAX_BUCKETS)


@dataclass(frozen=True, eq=False)
class NetworkModel:
    hidden_weights: NDArray[np.int16]  # by king bucket and input, then neuron
    hidden_biases: NDArray[np.int16]
    output_weights: NDArray[np.int16]  # by bucket, then the mover's side or the other, then neuron
    output_biases: NDArray[np.int32]  # by bucket
    is_mirrored: bool
    calibration: Calibration = field(default_factory=Calibration)
    provenance: dict[str, Any] = field(default_factory=dict)
    dense_layers: tuple[DenseModel, ...] = ()

    @property
    def king_buckets(self) -> int:
        return len(self.hidden_weights) // INPUTS

    def for_kernels(self) -> Network:
        network = new(Network)
        network.buckets, _, network.width = self.output_weights.shape
        network.is_mirrored = self.is_mirrored
        view(network.king_buckets)[:] = king_buckets_of(self.king_buckets)
        for name in ("hidden_weights", "hidden_biases", "output_weights", "output_biases"):
            setattr(network, name, aligned_copy(getattr(self, name)))
        network.has_dense_layers = bool(self.dense_layers)
        fill_stacks(network.stacks, self.dense_layers)
        return network


@struct
class RefreshCache:
    """For each side and zone, the accumulator last computed there, and the pieces that it is of."""

    accumulators: Array[I16]
    placements: Array[Placement] = array(COLORS * MAX_ZONES)
    changes: Changes


@struct
class Scratch:
    """One thread's room for the dense layers."""

    inputs: Bytes = array(COLORS * MAX_WIDTH)
    activations: Activations


def empty_cache(cache: RefreshCache, network: Network) -> None:
    view(cache.placements)[:] = 0
    cache.accumulators = new_array(I16, COLORS * MAX_ZONES * network.width)
    view(cache.accumulators).reshape(-1, network.width)[:] = view(network.hidden_biases)


@inline
def viewpoint(side: Color, king: Square, is_mirrored: bool) -> Square:
    """The square that `side` sees as a1: it plays up the board, its king on the left if mirrored.

    Both flips are an exclusive or, so `square ^ viewpoint` is any square as `side` sees it.
    """
    corner = seen_by(side, 0)
    return flip_file(corner) if is_mirrored and file_of(king) >= FILES // 2 else corner


@inline
def input_of(side: Color, corner: Square, piece: Piece, square: Square) -> int:
    """`corner` is the side's viewpoint."""
    return piece_of(type_of(piece), color_of(piece) != side) * SQUARES + (square ^ corner)


@inline
def bucket_of(piece_count: int, buckets: int) -> int:
    return min((piece_count - FEWEST_PIECES) * buckets // PIECE_COUNTS, buckets - 1)


@inline
def zone_of(network: Network, position: Position, side: Color) -> int:
    """A king that leaves its zone changes the row of every piece, for its own side."""
    king = king_square(position, side)
    corner = viewpoint(side, king, network.is_mirrored)
    return 2 * network.king_buckets[king ^ corner] + int(file_of(corner) != 0)


@inline
def _rows_for(network: Network, king: Square, corner: Square) -> Row:
    return skip(
        network.hidden_weights, network.king_buckets[king ^ corner] * INPUTS * network.width
    )


@kernel
def refresh(
    network: Network, cache: RefreshCache, position: Position, side: Color, out: Row
) -> None:
    """Compute an accumulator from the last one of its zone, which has most pieces in place."""
    king, width, changes = king_square(position, side), network.width, cache.changes
    corner = viewpoint(side, king, network.is_mirrored)
    slot = side * MAX_ZONES + zone_of(network, position, side)
    find_changes(cache.placements[slot], position, changes)
    for index in range(changes.count):
        piece, square = changed_piece(changes, index), changed_square(changes, index)
        changes.items[index] = input_of(side, corner, piece, square) * width
    cached, rows = skip(cache.accumulators, slot * width), _rows_for(network, king, corner)
    change_rows(cached, cached, rows, changes.items, changes.arrived, changes.count, width)
    copy_row(out, cached, width)


@inline
def update(network: Network, before: Position, move: Move, side: Color, old: Row, out: Row) -> None:
    """Carry an accumulator over a move that leaves the side's king in its zone."""
    king, width = king_square(before, side), network.width
    corner = viewpoint(side, king, network.is_mirrored)
    rows, origin, target = _rows_for(network, king, corner), origin_of(move), target_of(move)
    mover, taken_on = before.piece_on[origin], square_captured_on(move, before.turn)
    taken, is_castling = before.piece_on[taken_on], kind_of(move) == CASTLING
    landing = castled_king_square(origin, target) if is_castling else target
    left = skip(rows, input_of(side, corner, mover, origin) * width)
    arrived = skip(rows, input_of(side, corner, piece_after(move, mover), landing) * width)
    if taken == NO_PIECE:
        add_and_subtract_row(out, old, arrived, left, width)
        return
    removed = skip(rows, input_of(side, corner, taken, taken_on) * width)
    add_and_subtract_two_rows(out, old, arrived, left, removed, width)
    if is_castling:  # the king "took" its own rook, which now comes back
        rook = input_of(side, corner, taken, castled_rook_square(origin, target))
        add_row(out, out, skip(rows, rook * width), width)


@inline
def direct_output(network: Network, position: Position, movers: Row, others: Row) -> int:
    width, bucket = network.width, bucket_of(popcount(occupancy(position)), network.buckets)
    weights = skip(network.output_weights, bucket * 2 * width)
    total = squared_clipped_dot(movers, weights, HIDDEN_UNIT, width)
    total += squared_clipped_dot(others, skip(weights, width), HIDDEN_UNIT, width)
    total += network.output_biases[bucket] * HIDDEN_UNIT
    return total * SCORE_PER_LOGIT // LOGIT_UNIT


@inline
def dense_output(
    network: Network, position: Position, movers: Row, others: Row, scratch: Scratch
) -> int:
    """What the dense layers add to the direct output."""
    width, bucket = network.width, bucket_of(popcount(occupancy(position)), network.buckets)
    stack, inputs, sums = network.stacks[bucket], scratch.inputs, scratch.activations.first_sums
    squared_clipped_bytes(inputs, movers, HIDDEN_UNIT, width)
    squared_clipped_bytes(skip(inputs, width), others, HIDDEN_UNIT, width)
    add_sparse_products(sums, stack.first.biases, inputs, stack.first.weights, COLORS * width)
    return propagate(stack, position, scratch.activations) * SCORE_PER_LOGIT // SUM_UNIT
