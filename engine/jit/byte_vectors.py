"""The 8-bit operations of a network's later layers, as SIMD. Their twins are in `byte_emitters`.

Inputs run from 0 to 127, so no instruction saturates, and every processor gives the same sums.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from plywise.engine.jit.kernels import operation
from plywise.engine.jit.memory import I8, I32, U8, Array, grid, view
from plywise.engine.jit.vectors import Row

BYTE_CEILING = 127
# One instruction multiplies a block of inputs by its weights for this many outputs.
BLOCK, OUTPUTS = 4, 16
MOST_SPARSE_INPUTS = 4096
SQUARE_SHIFT = 9  # brings 255² down to 127
# For each byte, the places of its set bits come first. Cached code needs it, so it is not with the
# emitters, which are imported only to compile.
SET_BITS = grid((sorted(range(8), key=lambda at: ~byte >> at & 1) for byte in range(256)), U8)

Bytes = Array[U8]
Sums = Array[I32]


def interleaved(weights: NDArray[Any]) -> NDArray[np.int8]:
    """A matrix of outputs by inputs, as the products below read it, 16 outputs after 16."""
    outputs, inputs = weights.shape
    padded = np.zeros((outputs + -outputs % OUTPUTS, inputs), np.int8)
    padded[:outputs] = weights
    return padded.reshape(-1, OUTPUTS, inputs // BLOCK, BLOCK).swapaxes(1, 2).ravel()


@operation
def add_products(out: Sums, base: Sums, inputs: Bytes, weights: Array[I8], count: int) -> None:
    """For each of 16 outputs, `base` plus the weighted sum of `count` inputs, a multiple of 32."""
    blocks = view(inputs)[:count].reshape(-1, 1, BLOCK).astype(np.int32)
    products = blocks * view(weights)[: count * OUTPUTS].reshape(-1, OUTPUTS, BLOCK)
    view(out)[:OUTPUTS] = view(base)[:OUTPUTS] + products.sum(axis=(0, 2))


@operation
def add_sparse_products(
    out: Sums, base: Sums, inputs: Bytes, weights: Array[I8], count: int
) -> None:
    """The same for a multiple of 64 inputs, and faster where most blocks of them are zero."""
    add_products(out, base, inputs, weights, count)


@operation
def squared_clipped_bytes(out: Bytes, values: Row, ceiling: int, width: int) -> None:
    """Each clip(value, 0, ceiling)² / 512, for a ceiling of up to 255."""
    view(out)[:width] = view(values)[:width].clip(0, ceiling).astype(int) ** 2 >> SQUARE_SHIFT


@operation
def clipped_products(out: Bytes, first: Row, second: Row, width: int) -> None:
    """Clip both to 0…127, multiply them, and divide by 128."""
    left, right = (view(row)[:width].clip(0, BYTE_CEILING) for row in (first, second))
    view(out)[:width] = left * right // (BYTE_CEILING + 1)
