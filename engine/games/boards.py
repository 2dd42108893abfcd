"""What the games' boards share: sets of points held in an integer, and drawing a grid."""

import functools
from collections.abc import Iterable, Sequence

import numpy as np

from plywise.engine.strategies.game import Symmetry


def point_set(points: Iterable[int]) -> int:
    return sum(1 << point for point in set(points))


def holds(points: int, point: int) -> bool:
    return points >> point & 1 == 1


def members(points: int) -> list[int]:
    """The points of a set, lowest first."""
    found = []
    while points:
        lowest = points & -points
        found.append(lowest.bit_length() - 1)
        points ^= lowest
    return found


@functools.lru_cache(4096)
def digits_of(number: int, base: int) -> tuple[int, ...]:
    """Lowest first."""
    digits = []
    while number:
        number, digit = divmod(number, base)
        digits.append(digit)
    return tuple(digits)


def square_symmetries(side: int, planes: int, more_inputs: int, more_moves: int) -> list[Symmetry]:
    """The seven turns and reflections, where planes and moves begin with a square board's cells."""
    cells = np.arange(side * side).reshape(side, side)
    orders = [np.rot90(each, turns).ravel() for each in (cells, cells.T) for turns in range(4)]
    return [
        (in_planes(order.tolist(), planes, more_inputs), in_planes(order.tolist(), 1, more_moves))
        for order in orders[1:]
    ]


def in_planes(order: Sequence[int], planes: int, more: int = 0) -> list[int]:
    """An order of cells, for each plane in turn. So many more numbers follow, and stay in place.

    >>> in_planes([1, 0], 2, 1)
    [1, 0, 3, 2, 4]
    """
    moved = [plane * len(order) + cell for plane in range(planes) for cell in order]
    return [*moved, *range(len(moved), len(moved) + more)]


def grid(rows: Iterable[Iterable[str]], row_names: Iterable[object], columns: Sequence[str]) -> str:
    """Rows from the top down, each named on its left, above the names of the columns."""
    width = max(map(len, columns))
    named = [*zip(row_names, rows, strict=True), ("", columns)]
    return "\n".join(
        f"{name!s:>2}  {' '.join(cell.rjust(width) for cell in row)}".rstrip()
        for name, row in named
    )
