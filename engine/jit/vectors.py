"""Operations on the first `width` items of rows, as SIMD. `width` is a multiple of `LANES`.

Each has a twin of the same name in `vector_emitters`. Integer results are the same on any CPU.
"""

import numpy as np

from plywise.engine.jit.kernels import operation
from plywise.engine.jit.memory import F32, I16, I32, Array, view

LANES = 32
RUN = 16  # rows that `add_scaled_rows` adds up in 16 bits
STEEPEST = 2**15 // RUN - 1

Row = Array[I16]


@operation
def copy_row(out: Row, source: Row, width: int) -> None:
    view(out)[:width] = view(source)[:width]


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
def change_rows(
    out: Row, base: Row, matrix: Row, starts: Array[I32], added: int, count: int, width: int
) -> None:
    """Of the `count` rows of `matrix` that begin at `starts`, add `added` and subtract the rest."""
    total = view(base)[:width].copy()
    for number, start in enumerate(view(starts)[:count]):
        row = view(matrix)[start : start + width]
        total += row if number < added else -row
    view(out)[:width] = total


@operation
def squared_clipped_dot(values: Row, weights: Row, ceiling: int, width: int) -> int:
    """The sum of clip(value, 0, ceiling)² × weight. `ceiling × weight` must fit 16 bits."""
    clipped = view(values)[:width].clip(0, ceiling).astype(np.int64)
    return int((clipped * clipped) @ view(weights)[:width])


@operation
def squared_clipped_slopes(
    values: Row, slopes: Array[F32], squares: Array[F32], ceiling: int, scale: F32, width: int
) -> None:
    """The way back through clipping and squaring, given the slopes of the squares.

    `squares` gets each clip(value, 0, ceiling)². Each value is replaced by value × slope × `scale`,
    rounded and held within ±`STEEPEST`, or by 0 where it was clipped.
    """
    clipped = view(values)[:width].clip(0, ceiling).astype(np.float32)
    view(squares)[:width] = clipped * clipped
    products = np.where(clipped < ceiling, clipped, 0) * view(slopes)[:width] * scale
    view(values)[:width] = np.rint(products.clip(-STEEPEST, STEEPEST))


@operation
def add_weighted_rows(
    total: Array[F32], matrix: Array[F32], weights: Array[F32], step: int, count: int, width: int
) -> None:
    """Add the first `count` rows of `matrix`, weighted by every `step`th item of `weights`."""
    rows = view(matrix)[: count * width].reshape(count, width)
    view(total)[:width] += view(weights)[::step][:count] @ rows


@operation
def add_scaled_rows(
    total: Array[F32], matrix: Row, starts: Array[I32], count: int, scale: F32, width: int
) -> None:
    """Add `scale` times the sum of the `count` rows of `matrix` that begin at `starts`.

    The sum of any `RUN` of them must fit 16 bits.
    """
    rows = [view(matrix)[start : start + width] for start in view(starts)[:count]]
    view(total)[:width] += scale * np.sum(rows, axis=0)


@operation
def round_sums(
    out: Row, first: Array[F32], second: Array[F32], limit: F32, unit: F32, width: int
) -> None:
    """Each sum of the two, held within ±`limit`, as the nearest whole number of 1/`unit`."""
    sums = view(first)[:width] + view(second)[:width]
    view(out)[:width] = np.rint(sums.clip(-limit, limit) * unit)
