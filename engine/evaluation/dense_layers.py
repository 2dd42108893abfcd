"""The network's dense layers, in 8-bit arithmetic: a branch beside its direct output.

The first reads both accumulators and the counts. Its 16 sums are clipped, and also squared. The
second reads those 32 values and the counts again. The third reads the values of both.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywise.engine.board.pieces import COLORS
from plywise.engine.board.position import Position
from plywise.engine.evaluation.counts import COUNTS, SquareSets, count_inputs
from plywise.engine.jit import I8, Array, aligned_copy, array, inline, kernel, skip, struct
from plywise.engine.jit.byte_vectors import (
    BYTE_CEILING,
    OUTPUTS,
    Bytes,
    Sums,
    add_products,
    interleaved,
)

FIRST_WIDTH, SECOND_WIDTH = OUTPUTS, 2 * OUTPUTS
# Where each layer's values lie after the counts, so that each layer's inputs are one run.
CLIPPED, SQUARED = COUNTS, COUNTS + FIRST_WIDTH
SECOND = SQUARED + FIRST_WIDTH
VALUES = SECOND + SECOND_WIDTH
# Weights are stored times `WEIGHT_UNIT`, and values times 127; so biases and sums times both.
WEIGHT_UNIT = 64
SUM_UNIT = WEIGHT_UNIT * BYTE_CEILING


@dataclass(frozen=True, eq=False)
class DenseModel:
    """One layer, for all output buckets."""

    weights: NDArray[np.int8]  # by bucket, then output, then input
    biases: NDArray[np.int32]  # by bucket, then output


def dense_shapes(width: int) -> dict[str, tuple[int, int]]:
    """Each layer's outputs and inputs."""
    return {
        "first": (FIRST_WIDTH, COLORS * width + COUNTS),
        "second": (SECOND_WIDTH, SECOND),
        "third": (1, VALUES - CLIPPED),
    }


@struct
class Layer:
    biases: Sums
    weights: Array[I8]


@struct
class LayerStack:
    first: Layer
    second: Layer
    third: Layer


@struct
class Activations:
    values: Bytes = array(VALUES + 32)  # padded to whole cache lines
    first_sums: Sums = array(FIRST_WIDTH)
    second_sums: Sums = array(SECOND_WIDTH)
    third_sums: Sums = array(OUTPUTS)
    square_sets: SquareSets


def fill_layer(layer: Layer, weights: NDArray[Any], biases: NDArray[Any]) -> None:
    """From a matrix of outputs by inputs."""
    layer.weights = aligned_copy(interleaved(weights))
    layer.biases = aligned_copy(np.append(biases, [0] * (-len(biases) % OUTPUTS)).astype(np.int32))


def fill_stacks(stacks: Array[LayerStack], layers: Sequence[DenseModel]) -> None:
    for name, model in zip(dense_shapes(0), layers, strict=False):
        for bucket, (weights, biases) in enumerate(zip(model.weights, model.biases, strict=True)):
            fill_layer(getattr(stacks[bucket], name), weights, biases)


@kernel
def propagate(stack: LayerStack, position: Position, state: Activations) -> int:
    """The branch's output in `SUM_UNIT`s. The first sums hold all but the counts' products."""
    values, first, second = state.values, state.first_sums, state.second_sums
    count_inputs(position, state.square_sets, values)
    count_weights = skip(stack.first.weights, len(stack.first.weights) - COUNTS * OUTPUTS)
    add_products(first, first, values, count_weights, COUNTS)
    for neuron in range(FIRST_WIDTH):
        value = min(max(first[neuron] // WEIGHT_UNIT, -BYTE_CEILING), BYTE_CEILING)
        values[CLIPPED + neuron] = max(value, 0)
        values[SQUARED + neuron] = value * value // (BYTE_CEILING + 1)
    apply_layer(stack.second, values, SECOND, second, SECOND_WIDTH)
    for neuron in range(SECOND_WIDTH):
        values[SECOND + neuron] = activation(second[neuron])
    apply_layer(stack.third, skip(values, CLIPPED), VALUES - CLIPPED, state.third_sums, 1)
    return state.third_sums[0]


@inline
def apply_layer(layer: Layer, inputs: Bytes, count: int, sums: Sums, outputs: int) -> None:
    for first in range(0, outputs, OUTPUTS):
        biases, weights = skip(layer.biases, first), skip(layer.weights, first * count)
        add_products(skip(sums, first), biases, inputs, weights, count)


@inline
def activation(total: int) -> int:
    return min(max(total // WEIGHT_UNIT, 0), BYTE_CEILING)
