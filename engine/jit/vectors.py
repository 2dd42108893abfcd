"""Operations on the first `width` items of rows, as SIMD. `width` is a multiple of `LANES`.

Each has a twin of the same name in `vector_emitters`. Integer results are the same on any CPU.
"""

import numpy as np

from plywise.engine.jit.kernels import operation
from plywise.engine.jit.memory import F32, I8, I16, I32, Array, view

LANES = 32
BYTE_CEILING = 127
FRACTION_BITS = 17  # of a `factor`
RUN = 16  # rows that `add_scaled_rows` adds up in 16 bits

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
    values: Row,
    weights: Row,
    weight_slopes: Array[F32],
    ceiling: int,
    slope: F32,
    factor: int,
    width: int,
) -> None:
    """The way back through `squared_clipped_dot`.

    Each weight's slope gains `slope` × its clipped value². Each value is replaced by value × weight
    × `factor` / 2¹⁷, rounded, or by 0 where it was clipped.
    """
    clipped = view(values)[:width].clip(0, ceiling).astype(np.int64)
    view(weight_slopes)[:width] += slope * clipped * clipped
    products = np.where(clipped < ceiling, clipped, 0) * view(weights)[:width] * factor
    view(values)[:width] = (products + 2 ** (FRACTION_BITS - 1)) >> FRACTION_BITS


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


@operation
def clipped_products(out: Row, first: Row, second: Row, width: int) -> None:
    """Clip both to 0…127, multiply them, and divide by 128."""
    left, right = (view(row)[:width].clip(0, BYTE_CEILING) for row in (first, second))
    view(out)[:width] = left * right // (BYTE_CEILING + 1)


@operation
def byte_dot(values: Row, weights: Array[I8], width: int) -> int:
    """The dot product, which must fit 32 bits."""
    return int(view(values)[:width].astype(np.int64) @ view(weights)[:width])
