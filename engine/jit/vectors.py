"""Operations on the first `width` items of rows, as SIMD. `width` is a multiple of `LANES`.

Each has a twin of the same name in `emitters`. The integer ones give the same result on any CPU.
"""

import numpy as np

from plywise.engine.jit.kernels import operation
from plywise.engine.jit.memory import F32, I16, I32, Array, view

LANES = 32

Row = Array[I16]


@operation
def add_row(out: Row, base: Row, plus: Row, width: int) -> None:
    view(out)[:width] = view(base)[:width] + view(plus)[:width]


@operation
def add_and_subtract_row(out: Row, base: Row, plus: Row, minus: Row, width: int) -> None:
    view(out)[:width] = view(base)[:width] + view(plus)[:width] - view(minus)[:width]


@operation
def add_and_subtract_two_rows(
    out: Row, base: Row, plus: Row, minus: Row, also_minus: Row, width: int
) -> None:
    removed = view(minus)[:width] + view(also_minus)[:width]
    view(out)[:width] = view(base)[:width] + view(plus)[:width] - removed


@operation
def squared_clipped_dot(values: Row, weights: Row, ceiling: int, width: int) -> int:
    """The sum of clip(value, 0, ceiling)² × weight. `ceiling × weight` must fit 16 bits."""
    clipped = view(values)[:width].clip(0, ceiling).astype(np.int64)
    return int((clipped * clipped) @ view(weights)[:width])


@operation
def sum_rows(
    out: Array[F32], matrix: Array[F32], starts: Array[I32], count: int, width: int
) -> None:
    """Add up the rows of `matrix` that begin at the first `count` of `starts`."""
    rows = [view(matrix)[start : start + width] for start in view(starts)[:count]]
    view(out)[:width] = np.sum(rows, axis=0)


@operation
def add_rows(
    total: Array[F32], matrix: Array[F32], starts: Array[I32], count: int, width: int
) -> None:
    """As `sum_rows`, but add to what `total` holds."""
    for start in view(starts)[:count]:
        view(total)[:width] += view(matrix)[start : start + width]
