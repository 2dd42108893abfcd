"""The way back through the dense layers, for one sample, in floating point."""

from plywise.engine.evaluation.counts import COUNTS
from plywise.engine.evaluation.dense_layers import (
    CLIPPED,
    FIRST_WIDTH,
    SECOND,
    SECOND_WIDTH,
    SQUARED,
    SUM_UNIT,
    VALUES,
    Activations,
)
from plywise.engine.jit import F32, array, inline, kernel, single, skip, struct
from plywise.engine.jit.byte_vectors import BYTE_CEILING
from plywise.engine.jit.vectors import add_weighted_rows
from plywise.engine.learning.objective import Floats

VALUE_STEP, SUM_STEP, NOTHING = single(1 / BYTE_CEILING), single(1 / SUM_UNIT), single(0)


@struct
class StackFloats:
    """One bucket's weights or their slopes, but for those that read the accumulators."""

    first: Floats = array(FIRST_WIDTH * COUNTS)
    second: Floats = array(SECOND_WIDTH * SECOND)
    third: Floats = array(VALUES - CLIPPED)
    first_biases: Floats = array(FIRST_WIDTH)
    second_biases: Floats = array(SECOND_WIDTH)
    third_biases: Floats = array(FIRST_WIDTH)  # one, padded to a cache line


@struct
class Backward:
    values: Floats = array(VALUES)
    value_slopes: Floats = array(VALUES)
    second_slopes: Floats = array(SECOND_WIDTH)
    activations: Activations


@kernel
def backpropagate(
    weights: StackFloats, gradient: StackFloats, way: Backward, slopes: Floats
) -> None:
    """`slopes` begins with that of the output. Those of the first sums are written after it."""
    state, values, value_slopes = way.activations, way.values, way.value_slopes
    first_slopes, second_slopes = skip(slopes, 1), way.second_slopes
    for index in range(VALUES):
        values[index], value_slopes[index] = _real(state.values[index]) * VALUE_STEP, NOTHING

    add_weighted_rows(skip(value_slopes, CLIPPED), weights.third, slopes, 1, 1, VALUES - CLIPPED)
    _learn(
        gradient.third, gradient.third_biases, slopes, 1, skip(values, CLIPPED), VALUES - CLIPPED
    )

    for neuron in range(SECOND_WIDTH):
        total, slope = state.second_sums[neuron], value_slopes[SECOND + neuron]
        second_slopes[neuron] = slope if (total > 0) & (total < SUM_UNIT) else NOTHING
    add_weighted_rows(value_slopes, weights.second, second_slopes, 1, SECOND_WIDTH, SECOND)
    _learn(gradient.second, gradient.second_biases, second_slopes, SECOND_WIDTH, values, SECOND)

    for neuron in range(FIRST_WIDTH):
        total, by_clipped = state.first_sums[neuron], value_slopes[CLIPPED + neuron]
        slope = value_slopes[SQUARED + neuron] * _real(2 * total) * SUM_STEP
        slope += by_clipped if total > 0 else NOTHING
        first_slopes[neuron] = slope if abs(total) < SUM_UNIT else NOTHING
    _learn(gradient.first, gradient.first_biases, first_slopes, FIRST_WIDTH, values, COUNTS)


@inline
def _learn(
    weights: Floats, biases: Floats, slopes: Floats, outputs: int, inputs: Floats, width: int
) -> None:
    """Add a sample's share to the slopes of a layer's weights and biases."""
    for output in range(outputs):
        add_weighted_rows(skip(weights, output * width), inputs, skip(slopes, output), 1, 1, width)
        biases[output] += slopes[output]


@inline
def _real(number: F32) -> F32:
    return number
