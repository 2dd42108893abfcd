"""The network in floating point, with its gradient.

A sample touches only the rows of its own pieces, so this needs no matrix library.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywise.engine.board.pieces import COLORS, KING, PIECES, color_of, type_of
from plywise.engine.board.squares import SQUARES
from plywise.engine.evaluation.network import (
    HIDDEN_UNIT,
    INPUTS,
    MAX_WEIGHT,
    MAX_WIDTH,
    OUTPUT_UNIT,
    NetworkModel,
    bucket_of,
    check_shape,
    input_of,
    viewpoint,
)
from plywise.engine.jit import (
    F32,
    I32,
    Array,
    aligned_copy,
    array,
    entry,
    inline,
    lowest_bit,
    new,
    popcount,
    single,
    skip,
    struct,
    view,
    without_lowest_bit,
    wrap,
)
from plywise.engine.jit.vectors import add_to_rows, sum_rows
from plywise.engine.learning.objective import Floats, Objective, judge
from plywise.engine.learning.samples import MAX_PIECES, Sample, nth_piece

BIAS_ROW = INPUTS  # the biases are one more row, which every sample has
HIDDEN_ROWS = INPUTS + 1
# A piece's rows start nearly alike: what tells its squares apart is then learned, not noise.
PIECE_SPREAD, SQUARE_SPREAD, OUTPUT_SPREAD, INITIAL_BIAS = 0.03, 0.01, 0.05, 0.2
ZERO, ONE = single(0), single(1)


@struct
class Pass:
    """One sample's way through the network. Side 0 is the mover's, side 1 the other's."""

    sums: Array[F32] = array(COLORS * MAX_WIDTH)
    row_starts: Array[Array[I32]] = array(COLORS, MAX_PIECES + 1)
    views: Array[int] = array(COLORS)
    slope: F32
    width: int
    buckets: int
    is_mirrored: bool


class NetworkLearner:
    """Its parameters are the hidden rows, the output weights and the output biases, end to end."""

    learning_rate = 0.003
    weight_decay = 0.05
    largest_parameter = MAX_WEIGHT

    def __init__(self, width: int, buckets: int, is_mirrored: bool, seed: int) -> None:
        check_shape(width, buckets)
        self.width, self.buckets, self.is_mirrored = width, buckets, is_mirrored
        shape = {"width": width, "buckets": buckets, "mirrored": is_mirrored}
        self.description: dict[str, Any] = {"model": "network", **shape}
        size = (HIDDEN_ROWS + buckets * COLORS) * width + buckets
        self.parameters = view(aligned_copy(np.zeros(size, np.float32)))
        hidden, biases, outputs, _ = self.parts()
        normal = np.random.default_rng(seed).normal
        by_piece = normal(0, PIECE_SPREAD, (PIECES, width)).repeat(SQUARES, axis=0)
        hidden[:], biases[:] = by_piece + normal(0, SQUARE_SPREAD, hidden.shape), INITIAL_BIAS
        outputs[:] = normal(0, OUTPUT_SPREAD, (COLORS, width))  # every bucket starts the same

    @classmethod
    def starting_from(cls, model: NetworkModel) -> "NetworkLearner":
        buckets, _, width = model.output_weights.shape
        learner = cls(width, buckets, model.is_mirrored, seed=0)
        stored = (
            model.hidden_weights,
            model.hidden_biases,
            model.output_weights,
            model.output_biases,
        )
        for part, values, unit in zip(learner.parts(), stored, UNITS, strict=True):
            part[:] = np.asarray(values) / unit
        return learner

    def study(self, samples: NDArray[Any], objective: Objective, gradient: NDArray[Any]) -> None:
        state = new(Pass)
        state.width, state.buckets, state.is_mirrored = self.width, self.buckets, self.is_mirrored
        _study(objective, wrap(samples, Sample), wrap(self.parameters), wrap(gradient), state)

    def model(self) -> NetworkModel:
        hidden, biases, outputs, output_biases = (
            np.rint(part * unit) for part, unit in zip(self.parts(), UNITS, strict=True)
        )
        return NetworkModel(
            hidden.astype(np.int16),
            biases.astype(np.int16),
            outputs.astype(np.int16),
            output_biases.astype(np.int32),
            self.is_mirrored,
        )

    def parts(self) -> tuple[NDArray[Any], ...]:
        """Views of the hidden weights and biases, and the output weights and biases."""
        rows = self.parameters[: -self.buckets].reshape(-1, self.width)
        outputs = rows[HIDDEN_ROWS:].reshape(self.buckets, COLORS, self.width)
        return rows[:BIAS_ROW], rows[BIAS_ROW], outputs, self.parameters[-self.buckets :]


UNITS = (HIDDEN_UNIT, HIDDEN_UNIT, OUTPUT_UNIT, HIDDEN_UNIT * OUTPUT_UNIT)


@entry
def _study(
    objective: Objective, samples: Array[Sample], parameters: Floats, gradient: Floats, state: Pass
) -> None:
    width = state.width
    for number in range(len(samples)):
        sample = samples[number]
        pieces = popcount(sample.occupied)
        bucket = bucket_of(pieces, state.buckets)
        weights_start = (HIDDEN_ROWS + bucket * COLORS) * width
        bias_index = len(parameters) - state.buckets + bucket
        weights = skip(parameters, weights_start)

        _find_rows(sample, state)
        for side in range(COLORS):
            sum_rows(
                skip(state.sums, side * width),
                parameters,
                state.row_starts[side],
                pieces + 1,
                width,
            )
        logit = parameters[bias_index] + _output(state.sums, weights, COLORS * width)
        state.slope = judge(objective, sample, logit)
        if objective.wants_gradient:
            gradient[bias_index] += state.slope
            _propagate(
                state.sums, weights, skip(gradient, weights_start), state.slope, COLORS * width
            )
            for side in range(COLORS):
                slopes = skip(state.sums, side * width)
                add_to_rows(slopes, gradient, state.row_starts[side], pieces + 1, width)


@inline
def _find_rows(sample: Sample, state: Pass) -> None:
    squares, index = sample.occupied, 0
    while squares:
        piece = nth_piece(sample, index)
        if type_of(piece) == KING:
            color = color_of(piece)
            state.views[color] = viewpoint(color, lowest_bit(squares), state.is_mirrored)
        squares, index = without_lowest_bit(squares), index + 1
    for side in range(COLORS):
        color, starts = sample.turn ^ side, state.row_starts[side]
        squares, index, corner, width = sample.occupied, 0, state.views[color], state.width
        while squares:
            starts[index] = (
                input_of(color, corner, nth_piece(sample, index), lowest_bit(squares)) * width
            )
            squares, index = without_lowest_bit(squares), index + 1
        starts[index] = BIAS_ROW * width


@inline
def _output(sums: Floats, weights: Floats, count: int) -> F32:
    total = ZERO
    for neuron in range(count):
        clipped = min(max(sums[neuron], ZERO), ONE)
        total += clipped * clipped * weights[neuron]
    return total


@inline
def _propagate(
    sums: Floats, weights: Floats, weight_slopes: Floats, slope: F32, count: int
) -> None:
    """Add to the output weights' gradient, and replace each sum with its own derivative."""
    for neuron in range(count):
        clipped, weight = min(max(sums[neuron], ZERO), ONE), weights[neuron]
        weight_slopes[neuron] += slope * clipped * clipped
        sums[neuron] = slope * weight * (clipped + clipped if clipped < ONE else ZERO)
