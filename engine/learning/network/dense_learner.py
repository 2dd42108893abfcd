"""The dense layers in floating point, as a fit sees them."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywise.engine.evaluation.counts import COUNTS
from plywise.engine.evaluation.dense_layers import SUM_UNIT, WEIGHT_UNIT, DenseModel, dense_shapes
from plywise.engine.evaluation.network import MAX_WEIGHT
from plywise.engine.jit import Array, view
from plywise.engine.learning.network.dense_gradient import StackFloats

# The third layer starts at zero, so adding the layers changes no score.
SPREADS, INITIAL_BIASES = (0.08, 0.15, 0.0), (0.3, 0.3, 0.0)

Numbers = NDArray[Any]


def new_dense_layers(width: int, buckets: int, seed: int) -> tuple[DenseModel, ...]:
    """Alike in every bucket."""
    normal, shapes = np.random.default_rng(seed).normal, dense_shapes(width).values()
    return tuple(
        _rounded(
            np.tile(normal(0, spread, shape), (buckets, 1, 1)), np.full((buckets, shape[0]), bias)
        )
        for shape, spread, bias in zip(shapes, SPREADS, INITIAL_BIASES, strict=True)
    )


class DenseParameters:
    """A view of parameters or of their slopes, as each layer's weights and then its biases.

    Each has a set for every bucket, and a last one, the factoriser, which is added to them all.
    """

    def __init__(self, values: Numbers, width: int, buckets: int) -> None:
        self._parts = []
        for shape in _shapes(width, buckets):
            self._parts.append(values[: math.prod(shape)].reshape(shape))
            values = values[math.prod(shape) :]

    @staticmethod
    def size(width: int, buckets: int) -> int:
        return sum(map(math.prod, _shapes(width, buckets)))

    def layers(self) -> list[tuple[Numbers, Numbers]]:
        """Each layer's weights and biases, by bucket."""
        sums = [part[:-1] + part[-1] for part in self._parts]
        weights = [each.clip(-MAX_WEIGHT, MAX_WEIGHT) for each in sums[::2]]
        return list(zip(weights, sums[1::2], strict=True))

    def models(self) -> tuple[DenseModel, ...]:
        return tuple(_rounded(*layer) for layer in self.layers())

    def start_from(self, models: Sequence[DenseModel]) -> None:
        stored = (
            values
            for model in models
            for values in (model.weights / WEIGHT_UNIT, model.biases / SUM_UNIT)
        )
        for part, values in zip(self._parts, stored, strict=True):
            part[-1] = values.mean(axis=0).clip(-MAX_WEIGHT, MAX_WEIGHT)
            part[:-1] = values - part[-1]

    def copy_to(self, stacks: Array[StackFloats]) -> None:
        sums = [values for layer in self.layers() for values in layer]
        for own, kernels in _pairs(sums, stacks):
            kernels[:] = own

    def add_slopes(self, stacks: Array[StackFloats], of_accumulators: Numbers) -> None:
        """`of_accumulators` is the rest of the first layer's slopes. The stacks are cleared."""
        self._parts[0][:-1, :, :-COUNTS] += of_accumulators
        for own, kernels in _pairs([part[:-1] for part in self._parts], stacks):
            own += kernels
        view(stacks)[:] = 0
        for part in self._parts:
            part[:-1].sum(axis=0, out=part[-1])


def _shapes(width: int, buckets: int) -> Iterator[tuple[int, ...]]:
    for outputs, inputs in dense_shapes(width).values():
        yield from ((buckets + 1, outputs, inputs), (buckets + 1, outputs))


def _pairs(parts: list[Numbers], stacks: Array[StackFloats]) -> Iterator[tuple[Numbers, Numbers]]:
    """Views of what both hold."""
    names = [name + suffix for name in dense_shapes(0) for suffix in ("", "_biases")]
    for name, part in zip(names, [parts[0][..., -COUNTS:], *parts[1:]], strict=True):
        for bucket, own in enumerate(part):
            yield own, view(getattr(stacks[bucket], name))[: own.size].reshape(own.shape)


def _rounded(weights: Numbers, biases: Numbers) -> DenseModel:
    whole = np.rint(weights * WEIGHT_UNIT).astype(np.int8)
    return DenseModel(whole, np.rint(biases * SUM_UNIT).astype(np.int32))
