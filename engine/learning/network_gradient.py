"""The network's loss and gradient, in floating point.

A sample touches only the rows of its own pieces, so this needs no matrix library. What limits it
is memory: it takes a chunk of samples through one strip of neurons at a time, as a strip's
weights fit in the processor's cache.
"""

from plywise.engine.board.pieces import COLORS, KING, color_of, type_of
from plywise.engine.evaluation.network import INPUTS, MAX_WIDTH, bucket_of, input_of, viewpoint
from plywise.engine.jit import (
    F32,
    I32,
    Array,
    array,
    entry,
    inline,
    kernel,
    lowest_bit,
    popcount,
    single,
    skip,
    struct,
    without_lowest_bit,
)
from plywise.engine.jit.vectors import LANES, add_rows, sum_rows
from plywise.engine.learning.objective import Floats, Objective, judge
from plywise.engine.learning.samples import MAX_PIECES, Sample, nth_piece

BIAS_ROW = INPUTS  # the biases are one more row, which every sample has
HIDDEN_ROWS = INPUTS + 1
STRIP = LANES  # neurons
CHUNK = 64  # samples
SIDES = CHUNK * COLORS  # each sample's mover, then its other side
ZERO, ONE = single(0), single(1)


@struct
class Pass:
    """A chunk's way through the network.

    The parameters are the strips, each with its hidden rows and then its output rows, and last
    the output biases.
    """

    sums: Array[Floats] = array(MAX_WIDTH // STRIP, SIDES * STRIP)
    logits: Floats = array(CHUNK)
    slopes: Floats = array(CHUNK)
    buckets: Array[int] = array(CHUNK)
    row_counts: Array[int] = array(SIDES)
    rows: Array[Array[I32]] = array(SIDES, MAX_PIECES + 1)  # where in a strip each side's begin
    # The reverse: for one row after another, where the sums that it went into begin.
    uses: Array[I32] = array(SIDES * (MAX_PIECES + 1))
    first_uses: Array[int] = array(HIDDEN_ROWS + 1)
    views: Array[int] = array(COLORS)
    count: int
    width: int
    bucket_count: int
    is_mirrored: bool


@entry
def study(
    objective: Objective, samples: Array[Sample], parameters: Floats, gradient: Floats, state: Pass
) -> None:
    """Add to the objective's loss, and to `gradient` if it wants one."""
    strips, strip_size = state.width // STRIP, _output_start(state.bucket_count)
    output_biases = strips * strip_size
    for first in range(0, len(samples), CHUNK):
        state.count = min(len(samples) - first, CHUNK)
        for number in range(state.count):
            _find_rows(samples[first + number], number, state)
            state.logits[number] = parameters[output_biases + state.buckets[number]]
        for strip in range(strips):
            _forward(skip(parameters, strip * strip_size), state.sums[strip], state)
        for number in range(state.count):
            state.slopes[number] = judge(objective, samples[first + number], state.logits[number])
        if objective.wants_gradient:
            _find_uses(state)
            for number in range(state.count):
                gradient[output_biases + state.buckets[number]] += state.slopes[number]
            for strip in range(strips):
                start = strip * strip_size
                _backward(skip(parameters, start), skip(gradient, start), state.sums[strip], state)


@inline
def _output_start(bucket: int) -> int:
    return (HIDDEN_ROWS + bucket * COLORS) * STRIP


@inline
def _find_rows(sample: Sample, number: int, state: Pass) -> None:
    state.buckets[number] = bucket_of(popcount(sample.occupied), state.bucket_count)
    squares, index = sample.occupied, 0
    while squares:
        piece = nth_piece(sample, index)
        if type_of(piece) == KING:
            color = color_of(piece)
            state.views[color] = viewpoint(color, lowest_bit(squares), state.is_mirrored)
        squares, index = without_lowest_bit(squares), index + 1
    for side in range(COLORS):
        color, rows = sample.turn ^ side, state.rows[number * COLORS + side]
        squares, index, corner = sample.occupied, 0, state.views[color]
        while squares:
            piece = nth_piece(sample, index)
            rows[index] = input_of(color, corner, piece, lowest_bit(squares)) * STRIP
            squares, index = without_lowest_bit(squares), index + 1
        rows[index] = BIAS_ROW * STRIP
        state.row_counts[number * COLORS + side] = index + 1


@kernel
def _find_uses(state: Pass) -> None:
    """A counting sort: each row's marker starts at the end of its uses and walks back."""
    markers = state.first_uses
    for row in range(HIDDEN_ROWS + 1):
        markers[row] = 0
    for side in range(state.count * COLORS):
        for index in range(state.row_counts[side]):
            markers[state.rows[side][index] // STRIP] += 1
    for row in range(HIDDEN_ROWS):
        markers[row + 1] += markers[row]
    for side in range(state.count * COLORS):
        for index in range(state.row_counts[side]):
            row = state.rows[side][index] // STRIP
            markers[row] -= 1
            state.uses[markers[row]] = side * STRIP


@kernel
def _forward(strip: Floats, sums: Floats, state: Pass) -> None:
    for side in range(state.count * COLORS):
        sum_rows(skip(sums, side * STRIP), strip, state.rows[side], state.row_counts[side], STRIP)
    for number in range(state.count):
        own_sums = skip(sums, number * COLORS * STRIP)
        weights, total = skip(strip, _output_start(state.buckets[number])), ZERO
        for neuron in range(COLORS * STRIP):
            clipped = min(max(own_sums[neuron], ZERO), ONE)
            total += clipped * clipped * weights[neuron]
        state.logits[number] += total


@kernel
def _backward(strip: Floats, gradient: Floats, sums: Floats, state: Pass) -> None:
    for number in range(state.count):
        start, own_sums = _output_start(state.buckets[number]), skip(sums, number * COLORS * STRIP)
        _propagate(own_sums, skip(strip, start), skip(gradient, start), state.slopes[number])
    for row in range(HIDDEN_ROWS):
        first, end = state.first_uses[row], state.first_uses[row + 1]
        if first < end:
            add_rows(skip(gradient, row * STRIP), sums, skip(state.uses, first), end - first, STRIP)


@inline
def _propagate(sums: Floats, weights: Floats, weight_slopes: Floats, slope: F32) -> None:
    """Add to the output weights' gradient, and replace each sum with its own derivative."""
    for neuron in range(COLORS * STRIP):
        clipped, weight = min(max(sums[neuron], ZERO), ONE), weights[neuron]
        weight_slopes[neuron] += slope * clipped * clipped
        sums[neuron] = slope * weight * (clipped + clipped if clipped < ONE else ZERO)
