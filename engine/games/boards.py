"""What the games' boards share: sets of points held in an integer, and drawing a grid."""

import functools
from collections.abc import Iterable, Sequence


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


def grid(rows: Iterable[Iterable[str]], row_names: Iterable[object], columns: Sequence[str]) -> str:
    """Rows from the top down, each named on its left, above the names of the columns."""
    width = max(map(len, columns))
    named = [*zip(row_names, rows, strict=True), ("", columns)]
    return "\n".join(
        f"{name!s:>2}  {' '.join(cell.rjust(width) for cell in row)}".rstrip()
        for name, row in named
    )
