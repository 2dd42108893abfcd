"""The static output of a Stockfish 17.1 network. It labels training data, and never plays.

Its first layer is far larger than any cache, so the cost of a label is the rows that are read.
There is an accumulator for each side and king's square, and only what has changed is applied.
"""

from plywise.engine.board.pieces import (
    BISHOP,
    COLORS,
    KING,
    KNIGHT,
    PAWN,
    QUEEN,
    ROOK,
    Color,
    color_of,
    opponent_of,
    piece_of,
    type_of,
)
from plywise.engine.board.position import Position, king_square, occupancy
from plywise.engine.board.squares import (
    FILES,
    RANKS,
    SQUARES,
    file_of,
    flip_file,
    rank_of,
    seen_by,
)
from plywise.engine.evaluation.changes import (
    Changes,
    Placement,
    changed_piece,
    changed_square,
    find_changes,
)
from plywise.engine.evaluation.dense_layers import LayerStack, activation, apply_layer
from plywise.engine.jit import (
    I16,
    I32,
    Array,
    array,
    entry,
    inline,
    kernel,
    new,
    new_array,
    popcount,
    reference,
    skip,
    struct,
    view,
)
from plywise.engine.jit.byte_vectors import (
    BYTE_CEILING,
    Bytes,
    Sums,
    add_sparse_products,
    clipped_products,
)
from plywise.engine.jit.vectors import change_rows

WIDTHS = (3072, 128)  # the large network's and the small one's
KINDS = 11  # of piece: both kings are one kind
FEATURES = SQUARES // 2 * KINDS * SQUARES
HEADS, PIECES_PER_HEAD = 8, 4
FIRST_OUTPUTS, SECOND_INPUTS, SECOND_OUTPUTS = 16, 32, 32
SHORTCUT = FIRST_OUTPUTS - 1  # this output of the first layer goes straight to the result

SQUARE_UNIT, OUTPUT_UNIT = 2**19, 16
SHORTCUT_NUMERATOR, SHORTCUT_DENOMINATOR = 9600, 8128

# A pawn's worth in the network's units is a cubic in the material on the board.
CUBIC, QUADRATIC, LINEAR, CONSTANT = -13.50030198, 40.92780883, -36.82753545, 386.83004070
MINOR_POINTS, ROOK_POINTS, QUEEN_POINTS = 3, 5, 9
LEAST_POINTS, USUAL_POINTS, MOST_POINTS = 17, 58, 78


@struct
class Nnue:
    width: int
    biases: Array[I16]
    weights: Array[I16]  # by feature, then neuron
    material: Array[I32]  # by feature, then head
    heads: Array[LayerStack] = array(HEADS)


@struct
class RefreshEntry:
    """What one side sees with its king on one square."""

    placement: Placement
    material: Array[int] = array(HEADS)


@struct
class NnueState:
    """One thread's use of a network."""

    first_inputs: Bytes = array(max(WIDTHS))
    second_inputs: Bytes = array(SECOND_INPUTS)
    third_inputs: Bytes = array(SECOND_OUTPUTS)
    sums: Sums = array(SECOND_OUTPUTS)
    network: Nnue = reference()
    accumulators: Array[I16]  # one for each entry
    entries: Array[RefreshEntry] = array(COLORS * SQUARES)
    changes: Changes


def new_nnue_state(network: Nnue) -> NnueState:
    state = new(NnueState)
    state.network = network
    state.accumulators = new_array(I16, COLORS * SQUARES * network.width)
    view(state.accumulators).reshape(-1, network.width)[:] = view(network.biases)
    return state


@entry
def centipawns(state: NnueState, position: Position) -> int:
    """For the side to move, in a position of at most 32 pieces."""
    head = (popcount(occupancy(position)) - 1) // PIECES_PER_HEAD
    inputs, us = state.first_inputs, position.turn
    ours = _transform(state, position, us, inputs)
    theirs = _transform(state, position, opponent_of(us), skip(inputs, state.network.width // 2))
    material = _truncated(ours.material[head] - theirs.material[head], 2 * OUTPUT_UNIT)
    positional = _truncated(_propagate(state, state.network.heads[head]), OUTPUT_UNIT)
    value = 100 * (material + positional) / _pawn_worth(position)
    return int(value + 0.5) if value > 0 else int(value - 0.5)


@kernel
def _transform(state: NnueState, position: Position, side: Color, inputs: Bytes) -> RefreshEntry:
    """Bring a side's accumulator up to date, and write its half of the first layer's inputs."""
    network, changes, king = state.network, state.changes, king_square(position, side)
    width, cached = network.width, state.entries[side * SQUARES + king]
    corner = flip_file(seen_by(side, 0)) if file_of(king) < FILES // 2 else seen_by(side, 0)
    seen = king ^ corner
    zone = (RANKS - 1 - rank_of(seen)) * (FILES // 2) + FILES - 1 - file_of(seen)
    find_changes(cached.placement, position, changes)
    for index in range(changes.count):
        piece = changed_piece(changes, index)
        kind = piece_of(type_of(piece), color_of(piece) != side and type_of(piece) != KING)
        feature = (zone * KINDS + kind) * SQUARES + (changed_square(changes, index) ^ corner)
        sign = 1 if index < changes.arrived else -1
        for head in range(HEADS):
            cached.material[head] += sign * network.material[feature * HEADS + head]
        changes.items[index] = feature * width
    sums = skip(state.accumulators, (side * SQUARES + king) * width)
    change_rows(sums, sums, network.weights, changes.items, changes.arrived, changes.count, width)
    clipped_products(inputs, sums, skip(sums, width // 2), width // 2)
    return cached


@inline
def _propagate(state: NnueState, head: LayerStack) -> int:
    first, sums = head.first, state.sums
    add_sparse_products(sums, first.biases, state.first_inputs, first.weights, state.network.width)
    for neuron in range(SHORTCUT):
        state.second_inputs[neuron] = min(sums[neuron] * sums[neuron] // SQUARE_UNIT, BYTE_CEILING)
        state.second_inputs[SHORTCUT + neuron] = activation(sums[neuron])
    shortcut = _truncated(sums[SHORTCUT] * SHORTCUT_NUMERATOR, SHORTCUT_DENOMINATOR)
    apply_layer(head.second, state.second_inputs, SECOND_INPUTS, sums, SECOND_OUTPUTS)
    for neuron in range(SECOND_OUTPUTS):
        state.third_inputs[neuron] = activation(sums[neuron])
    apply_layer(head.third, state.third_inputs, SECOND_OUTPUTS, sums, 1)
    return sums[0] + shortcut


@inline
def _truncated(numerator: int, denominator: int) -> int:
    """The quotient, rounded towards zero."""
    return numerator // denominator if numerator >= 0 else -(-numerator // denominator)


@inline
def _pawn_worth(position: Position) -> float:
    men = position.by_type
    points = popcount(men[PAWN]) + MINOR_POINTS * popcount(men[KNIGHT] | men[BISHOP])
    points += ROOK_POINTS * popcount(men[ROOK]) + QUEEN_POINTS * popcount(men[QUEEN])
    share = min(max(points, LEAST_POINTS), MOST_POINTS) / USUAL_POINTS
    return ((CUBIC * share + QUADRATIC) * share + LINEAR) * share + CONSTANT
