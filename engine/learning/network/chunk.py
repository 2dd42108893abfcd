"""What the gradient works on: the weights, and a chunk of samples sorted by the rows they use."""

from plywise.engine.board.pieces import COLORS, KING, Color, color_of, type_of
from plywise.engine.board.position import Position
from plywise.engine.board.squares import SQUARES, Square
from plywise.engine.evaluation.dense_layers import FIRST_WIDTH, LayerStack
from plywise.engine.evaluation.king_buckets import LAYOUTS
from plywise.engine.evaluation.network import (
    INPUTS,
    MAX_BUCKETS,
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
    copy_struct,
    inline,
    kernel,
    lowest_bit,
    popcount,
    reference,
    skip,
    struct,
    without_lowest_bit,
)
from plywise.engine.jit.byte_vectors import Bytes, Sums
from plywise.engine.jit.vectors import (
    LANES,
    Row,
)
from plywise.engine.learning.data.samples import MAX_PIECES, Sample, nth_piece
from plywise.engine.learning.network.dense_gradient import Backward, StackFloats
from plywise.engine.learning.objective import Floats

STRIP = 4 * LANES  # neurons
# In samples. The way back reads one king bucket's sums at random, so those must fit the cache.
CHUNK, CHUNK_PER_KING_BUCKET = 8192, 1024
SIDES = CHUNK * COLORS
MOST_ROWS = max(LAYOUTS) * INPUTS
GROUPS_PER_KING_BUCKET = COLORS * (MAX_PIECES + 1)
GROUPS = max(LAYOUTS) * GROUPS_PER_KING_BUCKET
MOST_READERS = 1 + FIRST_WIDTH
BLOCK = 32  # sides whose squares are added to their readers' slopes at once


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
    sums: I32  # where they begin in a strip of the chunk's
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
    is_sloping: Array[U8] = array(CHUNK)
    slopes: Array[Floats] = array(CHUNK, MOST_READERS)
    block_slopes: Floats = array(BLOCK * MOST_READERS)
    # For one row after another, where the sums that it went into begin.
    uses: Array[I32] = array(SIDES * MAX_PIECES)
    first_uses: Array[I32] = array(MOST_ROWS + 1)
    kings: Array[Array[U8]] = array(CHUNK, COLORS)


@inline
def strip_at(weights: Weights, column: int) -> Row:
    return skip(weights.rounded, column * weights.factor_row)


@kernel
def group_sides(samples: Array[Sample], state: Chunk) -> None:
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
            side.sample, side.sums = number, markers[group] * STRIP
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
def keep_sloping_sides(state: Chunk) -> None:
    """Close the ranks over the sides of samples that have no slope to pass back."""
    markers, kept = state.first_of_group, 0
    for group in range(GROUPS):
        first, markers[group] = markers[group], kept
        for place in range(first, markers[group + 1]):
            if state.is_sloping[state.sides[place].sample]:
                if kept < place:
                    copy_struct(state.sides[kept], state.sides[place])
                kept += 1
    markers[GROUPS] = kept


@kernel
def find_uses(state: Chunk) -> None:
    """A counting sort again, of the sides by each row that they use."""
    markers = state.first_uses
    _clear(markers, state.weights.bias_row)
    for place in range(state.first_of_group[GROUPS]):
        side = state.sides[place]
        for index in range(side.row_count):
            markers[side.rows[index] // STRIP] += 1
    _accumulate(markers, state.weights.bias_row)
    for place in range(state.first_of_group[GROUPS]):
        side = state.sides[place]
        for index in range(side.row_count):
            row = side.rows[index] // STRIP
            marker = markers[row] - 1
            markers[row], state.uses[marker] = marker, side.sums


@inline
def _clear(markers: Array[I32], last: int) -> None:
    for index in range(last + 1):
        markers[index] = 0


@inline
def _accumulate(markers: Array[I32], last: int) -> None:
    for index in range(last):
        markers[index + 1] += markers[index]
