"""The efficiently updatable network.

Each side has an accumulator: the sum of one row of weights for every piece on its square, as
that side sees the board. A move changes two to four rows. The output is a weighted sum of both
accumulators, clipped and squared, with weights chosen by the number of pieces.
"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywise.engine.board.legality import castled_king_square, castled_rook_square
from plywise.engine.board.making import piece_after, square_captured_on
from plywise.engine.board.moves import CASTLING, Move, kind_of, origin_of, target_of
from plywise.engine.board.pieces import NO_PIECE, PIECES, Color, Piece, color_of, piece_of, type_of
from plywise.engine.board.position import Position, king_square, occupancy
from plywise.engine.board.squares import FILES, SQUARES, Square, file_of, flip_file, seen_by
from plywise.engine.errors import PlywiseError
from plywise.engine.evaluation.scale import SCORE_PER_LOGIT, Calibration
from plywise.engine.jit import (
    I16,
    I32,
    Array,
    aligned_copy,
    inline,
    kernel,
    lowest_bit,
    new,
    popcount,
    skip,
    struct,
    without_lowest_bit,
)
from plywise.engine.jit.vectors import (
    LANES,
    Row,
    add_and_subtract_row,
    add_and_subtract_two_rows,
    add_row,
    squared_clipped_dot,
)

INPUTS = PIECES * SQUARES
MAX_WIDTH = 2048
MAX_BUCKETS = 32
FEWEST_PIECES, PIECE_COUNTS = 2, 32

# Weights are stored times these. With `MAX_WEIGHT`, no sum or product leaves its 16 bits.
HIDDEN_UNIT, OUTPUT_UNIT = 255, 64
MAX_WEIGHT = 1.98


class ShapeError(PlywiseError):
    """The kernels cannot run a network of this shape."""


def check_shape(width: int, buckets: int) -> None:
    if width not in range(LANES, MAX_WIDTH + 1, LANES):
        raise ShapeError(f"the width must be a multiple of {LANES} up to {MAX_WIDTH}, not {width}")
    if buckets not in range(1, MAX_BUCKETS + 1):
        raise ShapeError(f"there must be 1 to {MAX_BUCKETS} output buckets, not {buckets}")


@struct
class Network:
    width: int
    is_mirrored: bool
    buckets: int
    hidden_weights: Array[I16]
    hidden_biases: Array[I16]
    output_weights: Array[I16]
    output_biases: Array[I32]


@dataclass(frozen=True, eq=False)
class NetworkModel:
    hidden_weights: NDArray[np.int16]  # by input, then neuron
    hidden_biases: NDArray[np.int16]
    output_weights: NDArray[np.int16]  # by bucket, then the mover's side or the other, then neuron
    output_biases: NDArray[np.int32]  # by bucket
    is_mirrored: bool
    calibration: Calibration = field(default_factory=Calibration)
    provenance: dict[str, Any] = field(default_factory=dict)

    def for_kernels(self) -> Network:
        network = new(Network)
        network.buckets, _, network.width = self.output_weights.shape
        network.is_mirrored = self.is_mirrored
        for name in ("hidden_weights", "hidden_biases", "output_weights", "output_biases"):
            setattr(network, name, aligned_copy(getattr(self, name)))
        return network


@inline
def viewpoint(side: Color, king: Square, is_mirrored: bool) -> Square:
    """The square that `side` sees as a1: it plays up the board, its king on the left if mirrored.

    Both flips are an exclusive or, so `square ^ viewpoint` is any square as `side` sees it.
    """
    corner = seen_by(side, 0)
    return flip_file(corner) if is_mirrored and file_of(king) >= FILES // 2 else corner


@inline
def input_of(side: Color, view: Square, piece: Piece, square: Square) -> int:
    return piece_of(type_of(piece), color_of(piece) != side) * SQUARES + (square ^ view)


@inline
def bucket_of(piece_count: int, buckets: int) -> int:
    return min((piece_count - FEWEST_PIECES) * buckets // PIECE_COUNTS, buckets - 1)


@inline
def viewpoint_in(network: Network, position: Position, side: Color) -> Square:
    return viewpoint(side, king_square(position, side), network.is_mirrored)


@inline
def _row(network: Network, side: Color, view: Square, piece: Piece, square: Square) -> Row:
    return skip(network.hidden_weights, input_of(side, view, piece, square) * network.width)


@kernel
def refresh(network: Network, position: Position, side: Color, out: Row) -> None:
    """Compute an accumulator from scratch."""
    view, squares = viewpoint_in(network, position, side), occupancy(position)
    total = network.hidden_biases
    while squares:
        square = lowest_bit(squares)
        add_row(
            out, total, _row(network, side, view, position.piece_on[square], square), network.width
        )
        total = out
        squares = without_lowest_bit(squares)


@inline
def update(network: Network, before: Position, move: Move, side: Color, old: Row, out: Row) -> None:
    """Carry an accumulator over a move that leaves the viewpoint as it is."""
    view, width = viewpoint_in(network, before, side), network.width
    origin, target = origin_of(move), target_of(move)
    mover, taken_on = before.piece_on[origin], square_captured_on(move, before.turn)
    taken, is_castling = before.piece_on[taken_on], kind_of(move) == CASTLING
    landing = castled_king_square(origin, target) if is_castling else target
    left = _row(network, side, view, mover, origin)
    arrived = _row(network, side, view, piece_after(move, mover), landing)
    if taken == NO_PIECE:
        add_and_subtract_row(out, old, arrived, left, width)
        return
    add_and_subtract_two_rows(
        out, old, arrived, left, _row(network, side, view, taken, taken_on), width
    )
    if is_castling:  # the king "took" its own rook, which now comes back
        add_row(
            out, out, _row(network, side, view, taken, castled_rook_square(origin, target)), width
        )


@inline
def output(network: Network, position: Position, movers: Row, others: Row) -> int:
    width, bucket = network.width, bucket_of(popcount(occupancy(position)), network.buckets)
    weights = skip(network.output_weights, bucket * 2 * width)
    total = squared_clipped_dot(movers, weights, HIDDEN_UNIT, width)
    total += squared_clipped_dot(others, skip(weights, width), HIDDEN_UNIT, width)
    total += network.output_biases[bucket] * HIDDEN_UNIT
    return total * SCORE_PER_LOGIT // (HIDDEN_UNIT * HIDDEN_UNIT * OUTPUT_UNIT)
