"""The AdamW optimiser."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywise.engine.jit import F32, Array, entry, single, wrap

Floats = Array[F32]

MEAN_DECAY, SQUARE_DECAY = single(0.9), single(0.999)
EPSILON = single(1e-5)  # gradients are sums over a batch, not means
# Keeps the averages of unused weights from decaying into denormal numbers, which are slow.
FLOOR = single(1e-12)


class Adam:
    """It keeps `parameters` within ±`limit`."""

    def __init__(self, parameters: NDArray[Any], weight_decay: float, limit: float) -> None:
        self.parameters, self.weight_decay, self.limit = parameters, weight_decay, limit
        self.means, self.squares = np.zeros_like(parameters), np.zeros_like(parameters)

    def step(
        self, part: slice, gradients: list[NDArray[Any]], number: int, rate: float, pace: float = 1
    ) -> None:
        """Take step `number`, counted from 1, for a part of the parameters.

        That part of the gradients is added up, and cleared. `pace` scales the step down the
        gradient, but not the decay.
        """
        unbiased = rate * math.sqrt(1 - SQUARE_DECAY**number) / (1 - MEAN_DECAY**number)
        total, *others = (wrap(gradient[part]) for gradient in gradients)
        for other in others:
            _move_into(total, other)
        values, means, squares = (
            wrap(a[part]) for a in (self.parameters, self.means, self.squares)
        )
        _step(total, values, means, squares, unbiased * pace, self.weight_decay / pace, self.limit)


@entry
def _move_into(total: Floats, gradient: Floats) -> None:
    for index in range(len(total)):
        total[index] += gradient[index]
        gradient[index] = 0


@entry
def _step(
    gradient: Floats,
    parameters: Floats,
    means: Floats,
    squares: Floats,
    rate: F32,
    decay: F32,
    limit: F32,
) -> None:
    for index in range(len(parameters)):
        slope, value = gradient[index] + FLOOR, parameters[index]
        mean = slope + MEAN_DECAY * (means[index] - slope)
        square = slope * slope + SQUARE_DECAY * (squares[index] - slope * slope)
        value -= rate * (mean / (math.sqrt(square) + EPSILON) + decay * value)
        means[index], squares[index], gradient[index] = mean, square, 0
        parameters[index] = min(max(value, -limit), limit)
