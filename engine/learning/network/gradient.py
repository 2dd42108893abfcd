"""The network's loss and gradient.

A sample touches only the rows of its own pieces, so this needs no matrix library. What limits it
is memory. So it runs on the 16-bit weights that play uses, and takes a chunk of samples through
one strip of neurons at a time, as a strip's weights fit in the processor's cache. The gradient
passes straight through the rounding of the weights.
"""

from plywise.engine.board.pieces import COLORS, KING, Color, color_of, type_of
from plywise.engine.board.position import Position
from plywise.engine.board.squares import SQUARES, Square
from plywise.engine.evaluation.dense_layers import FIRST_WIDTH, SUM_UNIT, LayerStack, propagate
from plywise.engine.evaluation.king_buckets import LAYOUTS
from plywise.engine.evaluation.network import (
    HIDDEN_UNIT,
    INPUTS,
    LOGIT_UNIT,
    MAX_BUCKETS,
    MAX_WEIGHT,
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
from plywise.engine.jit.byte_vectors import Bytes, Sums, add_products, squared_clipped_bytes
from plywise.engine.jit.vectors import (
    LANES,
    STEEPEST,
    Row,
    add_scaled_rows,
    add_weighted_rows,
    change_rows,
    squared_clipped_dot,
    squared_clipped_slopes,
)
from plywise.engine.learning.data.samples import MAX_PIECES, Sample, nth_piece, unpack_position
from plywise.engine.learning.network.dense_gradient import Backward, StackFloats, backpropagate
from plywise.engine.learning.objective import Floats, Objective, add_loss, loss_slope

STRIP = 4 * LANES  # neurons
# In samples. The way back reads one king bucket's sums at random, so those must fit the cache.
CHUNK, CHUNK_PER_KING_BUCKET = 8192, 1024
SIDES = CHUNK * COLORS
MOST_ROWS = max(LAYOUTS) * INPUTS
GROUPS_PER_KING_BUCKET = COLORS * (MAX_PIECES + 1)
GROUPS = max(LAYOUTS) * GROUPS_PER_KING_BUCKET
MOST_READERS = 1 + FIRST_WIDTH
BLOCK = 32  # sides whose squares are added to their readers' slopes at once
FLOATS_PER_LINE = 16
# The search often skips the dense layers, so the direct output is also fitted by itself.
DIRECT_WEIGHT = 0.2


@struct
class Weights:
    """The parameters are rows of `width`, then the output biases, then any dense layers.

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
    first_output_bias: int
    # The sums that read a neuron: the direct output, and those of the first dense layer.
    readers: int
    readout: Floats  # their weights: by strip, then output bucket and side, then reader
    stacks: Array[LayerStack] = array(MAX_BUCKETS)
    stack_floats: Array[StackFloats]


@struct
class Perspective:
    """One side's view of one sample."""

    sample: I32
    readout: I32  # its output bucket, and whether it is the mover's side or the other
    row_count: I32
    rows: Array[I32] = array(MAX_PIECES)  # where in a strip each begins


@struct
class Chunk:
    """A chunk's way through the network."""

    squares: Floats = array(BLOCK * STRIP)
    square_slopes: Floats = array(STRIP)
    square_bytes: Bytes = array(STRIP)
    first_sums: Array[Sums] = array(CHUNK, FIRST_WIDTH)
    dense: Backward
    position: Position
    weights: Weights = reference()
    # Slopes that are laid out as the weights of the same names are.
    readout: Floats
    stack_floats: Array[StackFloats]
    sums: Array[I16]  # by strip, then side; on the way back, their slopes
    count: int
    # Sides of one king bucket and piece count come together, to share rows and loop lengths.
    sides: Array[Perspective] = array(SIDES)
    first_of_group: Array[I32] = array(GROUPS + 1)
    buckets: Array[int] = array(CHUNK)
    outputs: Array[int] = array(CHUNK)
    slopes: Array[Floats] = array(CHUNK, MOST_READERS)
    block_slopes: Floats = array(BLOCK * MOST_READERS)
    # For one row after another, where the sums that it went into begin.
    uses: Array[I32] = array(SIDES * MAX_PIECES)
    first_uses: Array[I32] = array(MOST_ROWS + 1)
    kings: Array[Array[U8]] = array(CHUNK, COLORS)


@entry
def add_gradient(
    objective: Objective, samples: Array[Sample], gradient: Floats, state: Chunk
) -> None:
    """Add to the objective's loss, and to `gradient` if it wants one.

    The slopes of the hidden biases and of the factoriser are left out, as they are sums of the
    others. Those of the readers and the dense layers are left in `state`.
    """
    weights = state.weights
    king_buckets = weights.bias_row // INPUTS
    chunk = min(king_buckets * CHUNK_PER_KING_BUCKET, CHUNK)
    for first in range(0, len(samples), chunk):
        state.count = min(len(samples) - first, chunk)
        _group_sides(skip(samples, first), state)
        for column in range(0, weights.width, STRIP):
            _forward(state, column)
        steepest = _add_losses(objective, skip(samples, first), gradient, state)
        if objective.wants_gradient and steepest > 0:
            _find_uses(state)
            slope_unit = 2 * MAX_WEIGHT * steepest / STEEPEST  # a square's slope is twice
            for column in range(0, weights.width, STRIP):
                for king_bucket in range(king_buckets):
                    _back_to_sums(state, column, king_bucket, slope_unit)
                    _back_to_rows(state, gradient, column, king_bucket, slope_unit)


@kernel
def _add_losses(
    objective: Objective, samples: Array[Sample], gradient: Floats, state: Chunk
) -> float:
    """Go on to each sample's loss, and back to its readers. Returns the steepest output slope."""
    weights, activations, steepest = state.weights, state.dense.activations, 0.0
    for place in range(state.count * COLORS):  # in this order, a bucket's layers stay in the cache
        number, bucket = state.sides[place].sample, state.sides[place].readout // COLORS
        if state.sides[place].readout % COLORS:
            continue
        bias, slopes = weights.first_output_bias + bucket, state.slopes[number]
        logit = direct = state.outputs[number] / LOGIT_UNIT + weights.parameters[bias]
        if weights.readers > 1:
            unpack_position(samples[number], state.position)
            for neuron in range(FIRST_WIDTH):
                activations.first_sums[neuron] = state.first_sums[number][neuron]
            logit += propagate(weights.stacks[bucket], state.position, activations) / SUM_UNIT
        slopes[0] = add_loss(objective, samples[number], logit)
        if objective.wants_gradient:
            if weights.readers > 1:
                floats = weights.stack_floats[bucket]
                backpropagate(floats, state.stack_floats[bucket], state.dense, slopes)
                slopes[0] += DIRECT_WEIGHT * loss_slope(objective, samples[number], direct)
            gradient[bias] += slopes[0]
            steepest = max(steepest, abs(slopes[0]))
    return steepest


@inline
def strip_at(weights: Weights, column: int) -> Row:
    return skip(weights.rounded, column * weights.factor_row)


@kernel
def _group_sides(samples: Array[Sample], state: Chunk) -> None:
    """A counting sort: each group's marker starts at the group's end and walks back."""
    markers = state.first_of_group
    _clear(markers, GROUPS)
    for number in range(state.count):
        sample = samples[number]
        state.buckets[number] = bucket_of(popcount(sample.occupied), state.weights.buckets)
        state.outputs[number] = 0
        for neuron in range(state.weights.readers - 1):
            biases = state.weights.stacks[state.buckets[number]].first.biases
            state.first_sums[number][neuron] = biases[neuron]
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
            side = state.sides[markers[group]]
            side.sample = number
            side.readout = state.buckets[number] * COLORS + (color != sample.turn)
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
    first = (king_bucket * COLORS + (color != sample.turn)) * (MAX_PIECES + 1)
    return first + popcount(sample.occupied)


@inline
def _find_rows(
    sample: Sample, color: Color, king: Square, weights: Weights, side: Perspective
) -> None:
    corner, squares = viewpoint(color, king, weights.is_mirrored), sample.occupied
    first_row = weights.king_buckets[king ^ corner] * INPUTS
    side.row_count = popcount(squares)
    for index in range(popcount(squares)):
        own_input = input_of(color, corner, nth_piece(sample, index), lowest_bit(squares))
        side.rows[index] = (first_row + own_input) * STRIP
        squares = without_lowest_bit(squares)


@kernel
def _find_uses(state: Chunk) -> None:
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
def _forward(state: Chunk, column: int) -> None:
    strip, width = strip_at(state.weights, column), min(state.weights.width - column, STRIP)
    biases = skip(strip, state.weights.bias_row * STRIP)
    for place in range(state.count * COLORS):
        side = state.sides[place]
        sums = skip(state.sums, column * SIDES + place * STRIP)
        change_rows(sums, biases, strip, side.rows, side.row_count, side.row_count, width)
        outputs = skip(biases, (1 + side.readout) * STRIP)
        state.outputs[side.sample] += squared_clipped_dot(sums, outputs, HIDDEN_UNIT, width)
        if state.weights.readers > 1:
            layer, first = state.weights.stacks[side.readout // COLORS].first, state.first_sums
            neuron = side.readout % COLORS * state.weights.width + column
            squared_clipped_bytes(state.square_bytes, sums, HIDDEN_UNIT, width)
            total, factors = first[side.sample], skip(layer.weights, neuron * FIRST_WIDTH)
            add_products(total, total, state.square_bytes, factors, width)


@kernel
def _back_to_sums(state: Chunk, column: int, king_bucket: int, slope_unit: float) -> None:
    """For one strip and king bucket. Each sum is replaced by its slope, in `slope_unit`s."""
    weights, sums, readers = state.weights, skip(state.sums, column * SIDES), state.weights.readers
    starts = skip(state.first_of_group, king_bucket * GROUPS_PER_KING_BUCKET)
    end, waiting, scale = starts[GROUPS_PER_KING_BUCKET], 0, 2 / (HIDDEN_UNIT * slope_unit)
    for place in range(starts[0], end):
        side = state.sides[place]
        slopes, squares = state.slopes[side.sample], skip(state.squares, waiting * STRIP)
        first = (column * weights.buckets * COLORS + side.readout * STRIP) * readers
        for neuron in range(STRIP):
            state.square_slopes[neuron] = 0
        add_weighted_rows(
            state.square_slopes, skip(weights.readout, first), slopes, 1, readers, STRIP
        )
        own = skip(sums, place * STRIP)
        squared_clipped_slopes(own, state.square_slopes, squares, HIDDEN_UNIT, scale, STRIP)
        for reader in range(MOST_READERS):
            state.block_slopes[waiting * MOST_READERS + reader] = slopes[reader]
        waiting += 1
        if waiting == BLOCK or place + 1 == end or state.sides[place + 1].readout != side.readout:
            for reader in range(readers):
                total, factors = (
                    skip(state.readout, first + reader * STRIP),
                    skip(state.block_slopes, reader),
                )
                add_weighted_rows(total, state.squares, factors, MOST_READERS, waiting, STRIP)
            waiting = 0


@kernel
def _back_to_rows(
    state: Chunk, gradient: Floats, column: int, king_bucket: int, slope_unit: float
) -> None:
    weights, slopes = state.weights, skip(state.sums, column * SIDES)
    width = min(weights.width - column, STRIP)
    for row in range(king_bucket * INPUTS, (king_bucket + 1) * INPUTS):
        first, count = state.first_uses[row], state.first_uses[row + 1] - state.first_uses[row]
        if count > 0:
            total = skip(gradient, row * weights.width + column)
            for ahead in range(0, width, FLOATS_PER_LINE):
                prefetch(total, weights.width + ahead)
            add_scaled_rows(total, slopes, skip(state.uses, first), count, slope_unit, width)
