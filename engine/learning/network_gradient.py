"""The network's loss and gradient.

A sample touches only the rows of its own pieces, so this needs no matrix library. What limits it
is memory. So it runs on the 16-bit weights that play uses, and takes a chunk of samples through
one strip of neurons at a time, as a strip's weights fit in the processor's cache. The gradient
passes straight through the rounding of the weights.
"""

from plywise.engine.board.pieces import COLORS, KING, Color, color_of, type_of
from plywise.engine.board.squares import SQUARES, Square
from plywise.engine.evaluation.king_buckets import LAYOUTS
from plywise.engine.evaluation.network import (
    HIDDEN_UNIT,
    INPUTS,
    OUTPUT_UNIT,
    bucket_of,
    input_of,
    viewpoint,
)
from plywise.engine.jit import (
    I16,
    I32,
    U8,
    Array,
    array,
    entry,
    inline,
    kernel,
    lowest_bit,
    popcount,
    prefetch,
    reference,
    skip,
    struct,
    without_lowest_bit,
)
from plywise.engine.jit.vectors import (
    FRACTION_BITS,
    LANES,
    RUN,
    Row,
    add_scaled_rows,
    change_rows,
    squared_clipped_dot,
    squared_clipped_slopes,
)
from plywise.engine.learning.objective import Floats, Objective, judge
from plywise.engine.learning.samples import MAX_PIECES, Sample, nth_piece

STRIP = 4 * LANES  # neurons
# In samples. The way back reads one king bucket's sums at random, so those must fit the cache.
CHUNK, CHUNK_PER_KING_BUCKET = 2048, 768
SIDES = CHUNK * COLORS
MOST_ROWS = max(LAYOUTS) * INPUTS
GROUPS_PER_KING_BUCKET = MAX_PIECES + 1
GROUPS = max(LAYOUTS) * GROUPS_PER_KING_BUCKET
WHOLE = 2**FRACTION_BITS
STEEPEST = WHOLE // RUN - 1  # a chunk's largest slope as a whole number
FLOATS_PER_LINE = 16
LOGIT_UNIT = HIDDEN_UNIT * HIDDEN_UNIT * OUTPUT_UNIT


@struct
class Weights:
    """The parameters are rows of `width`, and then the output biases.

    The rows are the inputs of each king bucket, the hidden biases, two for each output bucket and,
    if there are several king buckets, the factoriser's inputs, which are added to those of each.
    """

    width: int
    buckets: int
    is_mirrored: bool
    king_buckets: Array[U8] = array(SQUARES)
    bias_row: int
    factor_row: int
    parameters: Floats
    rounded: Array[I16]  # all rows before the factoriser's, by strip, then row


@struct
class Side:
    """One side's view of one sample."""

    sample: I32
    output_row: I32
    row_count: I32
    rows: Array[I32] = array(MAX_PIECES)  # where in a strip each begins


@struct
class Pass:
    """A chunk's way through the network."""

    weights: Weights = reference()
    sums: Array[I16]  # by strip, then side; on the way back, their slopes
    count: int
    # Sides of one king bucket and piece count come together, to share rows and loop lengths.
    sides: Array[Side] = array(SIDES)
    first_of_group: Array[I32] = array(GROUPS + 1)
    buckets: Array[int] = array(CHUNK)
    outputs: Array[int] = array(CHUNK)
    slopes: Array[float] = array(CHUNK)
    # For one row after another, where the sums that it went into begin.
    uses: Array[I32] = array(SIDES * MAX_PIECES)
    first_uses: Array[I32] = array(MOST_ROWS + 1)
    kings: Array[Array[U8]] = array(CHUNK, COLORS)


@entry
def study(objective: Objective, samples: Array[Sample], gradient: Floats, state: Pass) -> None:
    """Add to the objective's loss, and to `gradient` if it wants one.

    The slopes of the hidden biases and of the factoriser are left out: they are sums of the others.
    """
    weights = state.weights
    output_biases = len(weights.parameters) - weights.buckets
    king_buckets = weights.bias_row // INPUTS
    chunk = min(king_buckets * CHUNK_PER_KING_BUCKET, CHUNK)
    for first in range(0, len(samples), chunk):
        state.count = min(len(samples) - first, chunk)
        _group_sides(skip(samples, first), state)
        for column in range(0, weights.width, STRIP):
            _forward(state, column)
        steepest = 0.0
        for number in range(state.count):
            bias = output_biases + state.buckets[number]
            logit = state.outputs[number] / LOGIT_UNIT + weights.parameters[bias]
            state.slopes[number] = judge(objective, samples[first + number], logit)
            steepest = max(steepest, abs(state.slopes[number]))
            if objective.wants_gradient:
                gradient[bias] += state.slopes[number]
        if objective.wants_gradient and steepest > 0:
            _find_uses(state)
            for column in range(0, weights.width, STRIP):
                for king_bucket in range(king_buckets):
                    _backward(state, gradient, column, king_bucket, steepest / STEEPEST)


@inline
def strip_at(weights: Weights, column: int) -> Row:
    return skip(weights.rounded, column * weights.factor_row)


@kernel
def _group_sides(samples: Array[Sample], state: Pass) -> None:
    """A counting sort: each group's marker starts at the group's end and walks back."""
    markers = state.first_of_group
    _clear(markers, GROUPS)
    for number in range(state.count):
        sample = samples[number]
        state.buckets[number] = bucket_of(popcount(sample.occupied), state.weights.buckets)
        state.outputs[number] = 0
        _find_kings(sample, state.kings[number])
        for color in range(COLORS):
            markers[_group_of(sample, color, state.kings[number][color], state.weights)] += 1
    _accumulate(markers, GROUPS)
    for number in range(state.count):
        sample = samples[number]
        for color in range(COLORS):
            king = state.kings[number][color]
            group = _group_of(sample, color, king, state.weights)
            markers[group] -= 1
            side, first_output = state.sides[markers[group]], state.weights.bias_row + 1
            side.sample = number
            side.output_row = first_output + state.buckets[number] * COLORS + (color != sample.turn)
            _find_rows(sample, color, king, state.weights, side)


@inline
def _find_kings(sample: Sample, kings: Array[U8]) -> None:
    squares = sample.occupied
    for index in range(popcount(squares)):
        piece = nth_piece(sample, index)
        if type_of(piece) == KING:
            kings[color_of(piece)] = lowest_bit(squares)
        squares = without_lowest_bit(squares)


@inline
def _group_of(sample: Sample, color: Color, king: Square, weights: Weights) -> int:
    king_bucket = weights.king_buckets[king ^ viewpoint(color, king, weights.is_mirrored)]
    return king_bucket * GROUPS_PER_KING_BUCKET + popcount(sample.occupied)


@inline
def _find_rows(sample: Sample, color: Color, king: Square, weights: Weights, side: Side) -> None:
    corner, squares = viewpoint(color, king, weights.is_mirrored), sample.occupied
    first_row = weights.king_buckets[king ^ corner] * INPUTS
    side.row_count = popcount(squares)
    for index in range(popcount(squares)):
        own_input = input_of(color, corner, nth_piece(sample, index), lowest_bit(squares))
        side.rows[index] = (first_row + own_input) * STRIP
        squares = without_lowest_bit(squares)


@kernel
def _find_uses(state: Pass) -> None:
    """A counting sort again, of the sides by each row that they use."""
    markers = state.first_uses
    _clear(markers, state.weights.bias_row)
    for place in range(state.count * COLORS):
        side = state.sides[place]
        for index in range(side.row_count):
            markers[side.rows[index] // STRIP] += 1
    _accumulate(markers, state.weights.bias_row)
    for place in range(state.count * COLORS):
        side = state.sides[place]
        for index in range(side.row_count):
            row = side.rows[index] // STRIP
            marker = markers[row] - 1
            markers[row], state.uses[marker] = marker, place * STRIP


@inline
def _clear(markers: Array[I32], last: int) -> None:
    for index in range(last + 1):
        markers[index] = 0


@inline
def _accumulate(markers: Array[I32], last: int) -> None:
    for index in range(last):
        markers[index + 1] += markers[index]


@kernel
def _forward(state: Pass, column: int) -> None:
    strip, width = strip_at(state.weights, column), min(state.weights.width - column, STRIP)
    biases = skip(strip, state.weights.bias_row * STRIP)
    for place in range(state.count * COLORS):
        side = state.sides[place]
        sums = skip(state.sums, column * SIDES + place * STRIP)
        change_rows(sums, biases, strip, side.rows, side.row_count, side.row_count, width)
        outputs = skip(strip, side.output_row * STRIP)
        state.outputs[side.sample] += squared_clipped_dot(sums, outputs, HIDDEN_UNIT, width)


@kernel
def _backward(
    state: Pass, gradient: Floats, column: int, king_bucket: int, slope_unit: float
) -> None:
    """For one strip and king bucket. Slopes travel as whole numbers of `slope_unit`."""
    weights, sums = state.weights, skip(state.sums, column * SIDES)
    strip, width = strip_at(weights, column), min(weights.width - column, STRIP)
    starts = skip(state.first_of_group, king_bucket * GROUPS_PER_KING_BUCKET)
    for place in range(starts[0], starts[GROUPS_PER_KING_BUCKET]):
        side = state.sides[place]
        slope = state.slopes[side.sample]
        squared_clipped_slopes(
            skip(sums, place * STRIP),
            skip(strip, side.output_row * STRIP),
            skip(gradient, side.output_row * weights.width + column),
            HIDDEN_UNIT,
            slope / (HIDDEN_UNIT * HIDDEN_UNIT),
            int(slope / slope_unit),
            width,
        )
    scale = 2 * slope_unit * WHOLE / (HIDDEN_UNIT * OUTPUT_UNIT)  # a square's slope is twice
    for row in range(king_bucket * INPUTS, (king_bucket + 1) * INPUTS):
        first, count = state.first_uses[row], state.first_uses[row + 1] - state.first_uses[row]
        if count > 0:
            total = skip(gradient, row * weights.width + column)
            for ahead in range(0, width, FLOATS_PER_LINE):
                prefetch(total, weights.width + ahead)
            add_scaled_rows(total, sums, skip(state.uses, first), count, scale, width)
