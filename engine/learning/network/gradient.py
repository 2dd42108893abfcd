"""The network's loss and gradient.

A sample touches only the rows of its own pieces, so this needs no matrix library. What limits it
is memory. So it runs on the 16-bit weights that play uses, and takes a chunk of samples through
one strip of neurons at a time, as a strip's weights fit in the processor's cache. The gradient
passes straight through the rounding of the weights.
"""

from plywise.engine.board.pieces import COLORS
from plywise.engine.evaluation.dense_layers import FIRST_WIDTH, SUM_UNIT, propagate
from plywise.engine.evaluation.network import (
    HIDDEN_UNIT,
    INPUTS,
    LOGIT_UNIT,
    MAX_WEIGHT,
)
from plywise.engine.jit import (
    Array,
    entry,
    kernel,
    prefetch,
    skip,
)
from plywise.engine.jit.byte_vectors import add_products, squared_clipped_bytes
from plywise.engine.jit.vectors import (
    LANES,
    STEEPEST,
    add_scaled_rows,
    add_weighted_rows,
    change_rows,
    squared_clipped_dot,
    squared_clipped_slopes,
)
from plywise.engine.learning.data.samples import Sample, unpack_position
from plywise.engine.learning.network.chunk import (
    BLOCK,
    CHUNK,
    CHUNK_PER_KING_BUCKET,
    GROUPS_PER_KING_BUCKET,
    MOST_READERS,
    SIDES,
    STRIP,
    Chunk,
    find_uses,
    group_sides,
    keep_sloping_sides,
    strip_at,
)
from plywise.engine.learning.network.dense_gradient import backpropagate
from plywise.engine.learning.objective import Floats, Objective, add_loss, loss_slope

FLOATS_PER_LINE, SIDES_AHEAD = 16, 4
# The search often skips the dense layers, so the direct output is also fitted by itself.
DIRECT_WEIGHT = 0.2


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
        group_sides(skip(samples, first), state)
        for column in range(0, weights.width, STRIP):
            _forward(state, column)
        steepest = _add_losses(objective, skip(samples, first), gradient, state)
        if objective.wants_gradient and steepest > 0:
            keep_sloping_sides(state)
            find_uses(state)
            slope_unit = 2 * MAX_WEIGHT * steepest / STEEPEST  # a square's slope is twice
            for column in range(0, weights.width, STRIP):
                for king_bucket in range(king_buckets):
                    _back_to_sums(state, column, king_bucket, slope_unit)
                    _back_to_rows(state, gradient, column, king_bucket, slope_unit)


@kernel
def _add_losses(
    objective: Objective, samples: Array[Sample], gradient: Floats, state: Chunk
) -> float:
    """Go on to each sample's loss, and back to its readers. Returns the steepest output slope.

    The way back is the dearer, and a sample that is nearly right has little to teach. So of those
    with a tenth of the least slope, one in ten goes back, and counts ten times.
    """
    weights, activations, steepest, owed = state.weights, state.dense.activations, 0.0, 0.5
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
        slope, direct_slope = add_loss(objective, samples[number], logit), 0.0
        if weights.readers > 1:
            direct_slope = DIRECT_WEIGHT * loss_slope(objective, samples[number], direct)
        size = abs(slope) + abs(direct_slope)
        chance = size / objective.least_slope if size < objective.least_slope else 1.0
        owed += chance
        state.is_sloping[number] = objective.wants_gradient and owed >= 1
        if state.is_sloping[number]:
            owed, slopes[0] = owed - 1, slope / chance
            if weights.readers > 1:
                floats = weights.stack_floats[bucket]
                backpropagate(floats, state.stack_floats[bucket], state.dense, slopes)
            slopes[0] += direct_slope / chance
            gradient[bias] += slopes[0]
            steepest = max(steepest, abs(slopes[0]))
    return steepest


@kernel
def _forward(state: Chunk, column: int) -> None:
    strip, width = strip_at(state.weights, column), min(state.weights.width - column, STRIP)
    biases = skip(strip, state.weights.bias_row * STRIP)
    for place in range(state.count * COLORS):
        side = state.sides[place]
        sums = skip(state.sums, column * SIDES + side.sums)
        change_rows(sums, biases, strip, side.rows, side.row_count, side.row_count, width)
        outputs = skip(biases, (1 + side.readout) * STRIP)
        state.outputs[side.sample] += squared_clipped_dot(sums, outputs, HIDDEN_UNIT, width)
        if state.weights.readers > 1:
            layer, first = state.weights.stacks[side.readout // COLORS].first, state.first_sums
            prefetch(first, state.sides[min(place + SIDES_AHEAD, SIDES - 1)].sample)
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
        for ahead in range(0, STRIP, LANES):
            prefetch(sums, state.sides[min(place + SIDES_AHEAD, end - 1)].sums + ahead)
        for neuron in range(STRIP):
            state.square_slopes[neuron] = 0
        add_weighted_rows(
            state.square_slopes, skip(weights.readout, first), slopes, 1, readers, STRIP
        )
        own = skip(sums, side.sums)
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
